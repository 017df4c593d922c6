import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { entryId, type FeedView, SEQUENCES, splitEntryId } from '../feeds/feed/feed.contract.js';
import type { Position } from '../../platform/event-log/event-log.js';
import { type Ranges, rangesOf, subtract, union, upTo } from '../../platform/primitives/ranges.js';
import type { Table } from './index-writer.js';
import { parseSearch, type SearchTerms } from './language/parse.js';
import { SearchIndex } from './search.projection.js';
import { entriesChangedAfter } from './unindexed-entries.js';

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
  constructor(
    private readonly index: SearchIndex,
    private readonly queries: QueryBus,
  ) {}

  async execute({ q, feeds }: SearchFeeds): Promise<Map<number, Ranges>> {
    const terms = parseSearch(q);
    if (!terms || feeds.length === 0) return new Map();
    // Taken first, since an entry that arrives during the search may hold an excluded word.
    const everything = terms.inverted && feeds.map(({ _id, head }) => [_id, upTo(head)] as const);
    const found = byFeed(await this.matchingIds(terms, feeds));
    return everything ? new Map(everything.map(([feed, all]) => [feed, subtract(all, found.get(feed) ?? [])])) : found;
  }

  /** What the index lacks of these feeds is searched apart, so that a backlog of other feeds holds up no search. */
  private async matchingIds(terms: SearchTerms, feeds: readonly FeedView[]): Promise<Ranges> {
    const needed = feeds.reduce((last, { _id }) => Math.max(last, this.index.neededFor(_id)), 0);
    const indexed = await this.index.progressTowards(needed);
    const behind = feeds.filter(({ _id }) => this.index.neededFor(_id) > indexed);
    const unindexed = indexed < needed ? await entriesChangedAfter(this.queries, behind, indexed) : undefined;
    if (!unindexed) return this.inIndex(terms, feeds, needed);
    const matches = unindexed.length > 0 ? await this.index.findAmong(terms, unindexed) : [];
    const outdated = rangesOf(unindexed.map(({ id }) => id));
    return union(subtract(await this.inIndex(terms, feeds, indexed), outdated), rangesOf(matches));
  }

  private async inIndex(terms: SearchTerms, feeds: readonly FeedView[], position: Position): Promise<Ranges> {
    const numbers: Record<Table, number[]> = { shared: [], private: [] };
    for (const { _id, owner } of feeds) numbers[owner === null ? 'shared' : 'private'].push(_id);
    const among = { shared: idsIn(numbers.shared), private: idsIn(numbers.private) };
    const runs = await this.index.find(terms, among, position);
    const ids: [number, number][] = [];
    for (let at = 0; at < runs.length; at += 2) ids.push([runs[at] as number, runs[at + 1] as number]);
    // The private table's runs follow the shared one's.
    return ids.sort((a, b) => a[0] - b[0]);
  }
}

function idsIn(feeds: number[]): Ranges {
  return rangesOf(feeds).map(([from, to]) => [entryId(from, 1), entryId(to, SEQUENCES - 1)]);
}

/** No range crosses from one feed to the next, because no entry has the sequence 0. */
function byFeed(ids: Ranges): Map<number, Ranges> {
  const found = new Map<number, [number, number][]>();
  for (const [from, to] of ids) {
    const { feed, seq } = splitEntryId(from);
    const range: [number, number] = [seq, to - entryId(feed, 0)];
    if (!found.get(feed)?.push(range)) found.set(feed, [range]);
  }
  return found;
}
