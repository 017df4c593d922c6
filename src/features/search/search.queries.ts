import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { entryId, type FeedView, SEQUENCES, splitEntryId } from '../feeds/feed/feed.contract.js';
import { type Ranges, rangesOf, subtract, upTo } from '../../platform/primitives/ranges.js';
import type { Table } from './index-writer.js';
import { parseSearch } from './search-terms.js';
import { SearchIndex } from './search.projection.js';

/** For each of `feeds` in which `q` finds something, the sequences of those entries. */
export class SearchFeeds extends Query<Map<number, Ranges>> {
  constructor(
    readonly q: string,
    readonly feeds: readonly FeedView[],
  ) {
    super();
  }
}

@QueryHandler(SearchFeeds)
export class SearchFeedsHandler implements IQueryHandler<SearchFeeds> {
  constructor(private readonly index: SearchIndex) {}

  async execute({ q, feeds }: SearchFeeds): Promise<Map<number, Ranges>> {
    const terms = parseSearch(q);
    if (!terms || feeds.length === 0) return new Map();
    // Taken first, since an entry that arrives during the search may hold an excluded word.
    const everything = terms.inverted && feeds.map(({ _id, head }) => [_id, upTo(head)] as const);
    const numbers: Record<Table, number[]> = { shared: [], private: [] };
    for (const { _id, owner } of feeds) numbers[owner === null ? 'shared' : 'private'].push(_id);
    const among = { shared: idsIn(numbers.shared), private: idsIn(numbers.private) };
    const runs = await this.index.find(terms, numbers.shared.concat(numbers.private), among);
    const found = byFeed(runs);
    return everything ? new Map(everything.map(([feed, all]) => [feed, subtract(all, found.get(feed) ?? [])])) : found;
  }
}

function idsIn(feeds: number[]): Ranges {
  return rangesOf(feeds).map(([from, to]) => [entryId(from, 1), entryId(to, SEQUENCES - 1)]);
}

/** No run crosses from one feed to the next, because no entry has the sequence 0. */
function byFeed(runs: Float64Array): Map<number, Ranges> {
  const found = new Map<number, [number, number][]>();
  for (let at = 0; at < runs.length; at += 2) {
    const { feed, seq } = splitEntryId(runs[at] as number);
    const range: [number, number] = [seq, (runs[at + 1] as number) - entryId(feed, 0)];
    if (!found.get(feed)?.push(range)) found.set(feed, [range]);
  }
  return found;
}
