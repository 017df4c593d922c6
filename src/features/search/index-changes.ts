import { unlessErased } from '../../platform/event-log/event-log.js';
import type { EventStore } from '../../platform/event-log/event-store.js';
import type { Recorded } from '../../platform/event-log/event.js';
import { entryId, SEQUENCES, splitEntryId } from '../feeds/feed/feed.contract.js';
import {
  type EntryDiscovered,
  type EntryProcessed,
  type EntryRevised,
  type FeedErased,
  type FeedEvent,
  feedStream,
} from '../feeds/feed/feed.events.js';
import type { Batch, IndexedEntry, EntryRevisions } from './index-writer.js';

export const INDEXED_TYPES = [
  'FeedRegistered',
  'EntryDiscovered',
  'EntryRevised',
  'EntryProcessed',
  'FeedErased',
] as const;

type Changes = Pick<Batch, 'privateFeeds' | 'entries' | 'erased'>;

/** The events that an entry's words come from. */
interface TextEvents {
  version?: Recorded<EntryDiscovered | EntryRevised>;
  fullText?: Recorded<EntryProcessed>;
}

/** What a batch of events does to the index. Applying it twice is harmless. */
export async function changesOf(
  events: Recorded[],
  store: EventStore,
  revisionsOf: (ids: number[]) => Promise<(EntryRevisions | undefined)[]>,
): Promise<Changes> {
  const privateFeeds: number[] = [];
  const erased: Changes['erased'] = [];
  const touched = new Map<number, TextEvents>();
  const touch = ({ feed, seq }: { feed: number; seq: number }, sources: TextEvents): unknown =>
    touched.set(entryId(feed, seq), Object.assign(touched.get(entryId(feed, seq)) ?? {}, sources));
  for (const event of events as Recorded<FeedEvent | FeedErased>[]) {
    const { type, data } = event;
    const { feed } = data;
    if (type === 'FeedRegistered' && data.owner !== null) privateFeeds.push(feed);
    if (type === 'FeedErased') erased.push({ feed, from: entryId(feed, 1), to: entryId(feed, SEQUENCES - 1) });
    if (type === 'EntryDiscovered' || type === 'EntryRevised') touch(data, { version: event });
    if (type === 'EntryProcessed' && data.changes.fullText) touch(data, { fullText: event });
  }

  // The index keeps no text, so the part of an entry that did not change is read from the log.
  const older = [...touched].filter(([, { version }]) => version?.type !== 'EntryDiscovered');
  const stored = older.length > 0 ? await revisionsOf(older.map(([id]) => id)) : [];
  for (const [index, [id, sources]] of older.entries()) {
    sources.version ??= await eventAt(store, id, stored[index]?.version);
    sources.fullText ??= await eventAt(store, id, stored[index]?.fullText);
  }
  return { privateFeeds, entries: [...touched].flatMap(indexed).sort((a, b) => a.id - b.id), erased };
}

async function eventAt<E extends FeedEvent>(
  store: EventStore,
  entry: number,
  revision?: number | null,
): Promise<Recorded<E> | undefined> {
  return revision ? store.at<E>(feedStream(splitEntryId(entry).feed), revision).catch(unlessErased) : undefined;
}

function indexed([id, { version, fullText }]: [number, TextEvents]): IndexedEntry[] {
  if (!version) return [];
  const { feed, title, content } = version.data;
  const page = fullText?.data.changes.fullText;
  const html = page ? [content, page] : [content];
  return [{ id, feed, title: title ?? '', html, version: version.revision, fullText: fullText?.revision ?? null }];
}
