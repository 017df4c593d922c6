import type { Ranges } from '../../../platform/primitives/ranges.js';
import { entryId, splitEntryId } from '../feed/feed.contract.js';

export function entryIds(feed: number, seqs: Ranges): Ranges {
  return seqs.map(([from, to]) => [entryId(feed, from), entryId(feed, to)]);
}

/** No range of ids crosses from one feed to the next, because no entry has the sequence 0. */
export function seqsByFeed(ids: Ranges): Map<number, Ranges> {
  const byFeed = new Map<number, [number, number][]>();
  for (const [from, to] of ids) {
    const { feed, seq } = splitEntryId(from);
    const range: [number, number] = [seq, to - entryId(feed, 0)];
    if (!byFeed.get(feed)?.push(range)) byFeed.set(feed, [range]);
  }
  return byFeed;
}
