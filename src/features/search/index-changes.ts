import { isDeepStrictEqual } from 'node:util';
import { unlessErased } from '../../platform/event-log/event-log.js';
import type { EventStore } from '../../platform/event-log/event-store.js';
import type { Recorded } from '../../platform/event-log/event.js';
import type { Ranges } from '../../platform/primitives/ranges.js';
import { entryId, SEQUENCES, splitEntryId } from '../feeds/feed/feed.contract.js';
import {
  type EntryDescribed,
  type EntryDiscovered,
  type EntryEvent,
  type EntryProcessed,
  type EntryRevised,
  type EntrySpared,
  type FeedErased,
  type FeedEvent,
  isEntryEvent,
  originalOf,
} from '../feeds/feed/feed.events.js';
import { isRemoval, REMOVAL_TYPES, removedBy, type SparedEntriesErased } from '../feeds/feed/pruning.events.js';
import type { Batch, EntryRevisions, FeedKind, IndexedEntry } from './index-writer.js';
import { wordsOf } from './language/fields.js';
import { entryEventAt } from '../feeds/pruning/pruning.queries.js';
import { entryIds } from '../feeds/entries/entry-ids.contract.js';

export const INDEXED_TYPES = [
  'FeedRegistered',
  'EntryDiscovered',
  'EntryRevised',
  'EntryDescribed',
  'EntryProcessed',
  'EntrySpared',
  'FeedErased',
  ...REMOVAL_TYPES,
] as const;

type IndexedEvent = FeedEvent | FeedErased | EntrySpared | SparedEntriesErased;
type Changes = Pick<Batch, 'feeds' | 'entries' | 'removed'>;

export interface LogAccess {
  store: EventStore;
  /** For a feed whose `FeedRegistered` is truncated. */
  kindOf(feed: number): Promise<FeedKind>;
}

export interface IndexAccess {
  revisionsOf(ids: number[]): Promise<(EntryRevisions | undefined)[]>;
  unknownFeeds(feeds: number[]): Promise<number[]>;
}

/** The events that an entry's words come from. */
interface TextEvents {
  version?: Recorded<EntryDiscovered | EntryRevised>;
  fullText?: Recorded<EntryProcessed>;
  details?: Recorded<EntryDescribed>;
  /** The batch has the entry's discovery itself, so the index has nothing earlier. */
  isNew?: boolean;
}

const PARTS = {
  EntryDiscovered: 'version',
  EntryRevised: 'version',
  EntryDescribed: 'details',
  EntryProcessed: 'fullText',
} as const;

/** What a batch of events does to the index. Applying it twice is harmless. */
export async function changesOf(events: Recorded[], log: LogAccess, index: IndexAccess): Promise<Changes> {
  const feeds = new Map<number, FeedKind>();
  const removed: Ranges[] = [];
  const touched = new Map<number, TextEvents>();
  for (const event of events as Recorded<IndexedEvent>[]) {
    const { feed } = event.data;
    if (event.type === 'FeedRegistered') feeds.set(feed, event.data.owner === null ? 'shared' : 'private');
    else if (event.type === 'FeedErased') feeds.set(feed, 'erased');
    else if (event.type === 'EntrySpared') noteText(touched, originalOf(event));
    else if (isEntryEvent(event)) noteText(touched, event, event.type === 'EntryDiscovered');
    else if (isRemoval(event)) removed.push(entryIds(feed, removedBy(event)));
  }

  const others = new Set([...touched.keys()].map((id) => splitEntryId(id).feed).filter((feed) => !feeds.has(feed)));
  for (const feed of others.size > 0 ? await index.unknownFeeds([...others]) : [])
    feeds.set(feed, await log.kindOf(feed));
  for (const [feed, kind] of feeds) if (kind === 'erased') removed.push(entryIds(feed, [[1, SEQUENCES - 1]]));

  const older = [...touched].filter(([, { isNew }]) => !isNew).map(([id]) => id);
  const revisions = older.length > 0 ? await index.revisionsOf(older) : [];
  const stored = new Map(older.map((id, at) => [id, revisions[at]]));
  const entries: IndexedEntry[] = [];
  for (const [id, texts] of touched) entries.push(...(await indexed(log.store, id, texts, stored.get(id))));
  return { feeds: [...feeds], entries: entries.sort((a, b) => a.id - b.id), removed: removed.flat() };
}

/** The copy of a spared event may come after later events of its entry, so the highest revision counts. */
function noteText(touched: Map<number, TextEvents>, event: Recorded<EntryEvent>, isNew = false): void {
  if (event.type === 'EntryProcessed' && !event.data.changes.fullText) return;
  const id = entryId(event.data.feed, event.data.seq);
  const texts = touched.get(id) ?? { isNew };
  const part = PARTS[event.type];
  if (event.revision > (texts[part]?.revision ?? 0)) Object.assign(texts, { [part]: event });
  touched.set(id, texts);
}

/** The index keeps no text, so the part of an entry that did not change is read from the log. */
async function indexed(
  store: EventStore,
  id: number,
  texts: TextEvents,
  stored?: EntryRevisions,
): Promise<IndexedEntry[]> {
  const latest = (part: keyof EntryRevisions): number => Math.max(texts[part]?.revision ?? 0, stored?.[part] ?? 0);
  const revisions = {
    version: latest('version'),
    fullText: latest('fullText') || null,
    details: latest('details') || null,
  };
  if (isDeepStrictEqual(revisions, stored)) return [];
  const eventOf = async <Part extends keyof EntryRevisions>(part: Part): Promise<TextEvents[Part]> => {
    if (latest(part) === (texts[part]?.revision ?? 0)) return texts[part];
    return (await eventAt(store, id, latest(part))) as TextEvents[Part];
  };

  const [version, page] = [await eventOf('version'), (await eventOf('fullText'))?.data.changes.fullText];
  const isDescribedLater = latest('details') > revisions.version || !version?.data.details;
  const details = (isDescribedLater ? await eventOf('details') : version)?.data.details;
  const text = version && wordsOf({ ...version.data, details }, [version.data.content, ...(page ? [page] : [])]);
  return [{ id, feed: splitEntryId(id).feed, text, ...revisions }];
}

/** Undefined if the entry has since been pruned or erased. */
function eventAt(store: EventStore, entry: number, revision: number): Promise<Recorded<EntryEvent> | undefined> {
  return entryEventAt(store, splitEntryId(entry), revision).catch(unlessErased);
}
