import type { Event } from '../event-log/event.js';
import { entryId, SEQUENCES } from '../feeds/feed.contract.js';
import type { FeedErased, FeedEvent } from '../feeds/feed.events.js';
import type { Batch, IndexedEntry } from './index-writer.js';

export const INDEXED_TYPES = ['FeedRegistered', 'EntryDiscovered', 'EntryRevised', 'FeedErased'] as const;

type Changes = Pick<Batch, 'privateFeeds' | 'entries' | 'erased'>;

/** What a batch of events does to the index. Applying it twice is harmless. */
export function changesOf(events: Event[]): Changes {
  const privateFeeds: number[] = [];
  const erased: Changes['erased'] = [];
  const entries = new Map<number, IndexedEntry>();
  for (const { type, data } of events as (FeedEvent | FeedErased)[]) {
    const { feed } = data;
    if (type === 'FeedRegistered' && data.owner !== null) privateFeeds.push(feed);
    if (type === 'FeedErased') erased.push({ feed, from: entryId(feed, 1), to: entryId(feed, SEQUENCES - 1) });
    if (type === 'EntryDiscovered' || type === 'EntryRevised') {
      const id = entryId(feed, data.seq);
      entries.set(id, { id, feed, title: data.title ?? '', html: data.content });
    }
  }
  return { privateFeeds, entries: [...entries.values()].sort((a, b) => a.id - b.id), erased };
}
