import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { entryId, type FeedView, SEQUENCES } from '../feeds/feed/feed.contract.js';
import type { Position } from '../../platform/event-log/event-log.js';
import { intersect, type Ranges, rangesOf, subtract, union } from '../../platform/primitives/ranges.js';
import { weakMemo } from '../../platform/primitives/weak-memo.js';
import { firstMatches, planFor, type WantedPage } from './common-terms.js';
import type { Lookup } from './index-reader.js';
import type { Table } from './index-writer.js';
import { compileQuery, evaluate, type SearchQuery, type SearchTerms, termsIn } from './language/query.js';
import { GetTimelines } from '../feeds/timeline/timeline.queries.js';
import { keyedBetween, type Timeline } from '../feeds/timeline/timeline.contract.js';
import { SearchIndex } from './search.projection.js';
import { entriesChangedAfter } from './unindexed-entries.js';
import { entryIds, seqsByFeed } from '../feeds/entries/entry-ids.contract.js';

export type { WantedPage };

/** For each of `feeds` in which `q` finds something, the sequences of those entries. With `page`, later ones may be left out. */
export class SearchFeeds extends Query<Map<number, Ranges>> {
  constructor(
    readonly q: string,
    readonly feeds: readonly FeedView[],
    readonly page?: WantedPage,
    /** The feed of the user's saved pages, whose dates are when they were saved. */
    readonly savedPages?: number,
  ) {
    super();
  }
}

interface Search extends Pick<Lookup, 'common'> {
  /** In ascending order. */
  feeds: readonly FeedView[];
  savedPages: number | undefined;
  /** The only ids for which the result has to be right. */
  only?: Ranges;
}

@QueryHandler(SearchFeeds)
export class SearchFeedsHandler implements IQueryHandler<SearchFeeds> {
  constructor(
    private readonly index: SearchIndex,
    private readonly queries: QueryBus,
  ) {}

  async execute({ q, feeds, page, savedPages }: SearchFeeds): Promise<Map<number, Ranges>> {
    const query = compileQuery(q);
    const search = { feeds: inOrder(feeds), savedPages };
    const ids = page && (await this.forPage(query, search, page));
    return seqsByFeed(ids ?? (await this.idsOf(query, search)) ?? []);
  }

  /** Undefined if the page takes a whole search. */
  private async forPage(query: SearchQuery, search: Search, page: WantedPage): Promise<Ranges | undefined> {
    const { feeds } = search;
    // FTS5 would gather all of a prefix's matches for each test.
    const plan = termsIn(query).some(({ hasPrefix }) => hasPrefix) ? undefined : planFor(feeds, page.count);
    if (!plan) return undefined;
    const test = async (only: Ranges): Promise<Ranges> => {
      const tested = seqsByFeed(only);
      return (await this.idsOf(query, { ...search, feeds: feeds.filter(({ _id }) => tested.has(_id)), only })) ?? [];
    };
    return (await this.idsOf(query, { ...search, common: plan.common })) ?? firstMatches(page, plan.maxTests, test);
  }

  /** Undefined if some of its terms are `common`. */
  private async idsOf(query: SearchQuery, search: Search): Promise<Ranges | undefined> {
    const numbers = numbersOf(search.feeds);
    if (numbers.length === 0) return [];
    // Taken first, since an entry that arrives during the search may hold an excluded word.
    const timelines = query.kind === 'terms' ? [] : await this.queries.execute(new GetTimelines(numbers));
    const idsOf = (select: (timeline: Timeline, isSaved: boolean) => Ranges): Ranges =>
      timelines.flatMap((timeline, index) =>
        entryIds(numbers[index] as number, select(timeline, numbers[index] === search.savedPages)),
      );
    const terms = termsIn(query);
    const found = terms.length > 0 ? await this.matchingIds(terms, search, this.index.neededFor(numbers)) : [];
    return (
      found &&
      evaluate(query, {
        all: () => idsOf(({ entries }) => entries),
        withTerms: (each) => found[terms.indexOf(each)] ?? [],
        datedIn: ({ from, to }) =>
          idsOf((timeline, isSaved) => keyedBetween(isSaved ? timeline.byDiscovery : timeline.byDate, from, to - 1)),
      })
    );
  }

  /** What the index lacks of these feeds is searched apart, so that a backlog of other feeds holds up no search. */
  private async matchingIds(terms: SearchTerms[], search: Search, needed: Position): Promise<Ranges[] | undefined> {
    const indexed = await this.index.progressTowards(needed);
    const isBehind = ({ _id }: FeedView): boolean => this.index.neededFor([_id]) > indexed;
    const unindexed =
      indexed < needed ? await entriesChangedAfter(this.queries, search.feeds.filter(isBehind), indexed) : undefined;
    const inIndex: Ranges[] = [];
    for (const each of terms) {
      const ids = await this.inIndex(each, search, unindexed ? indexed : needed);
      if (!ids) return undefined;
      inIndex.push(ids);
    }
    if (!unindexed?.length) return inIndex;
    const matches = await this.index.findAmong(terms, unindexed);
    const outdated = rangesOf(unindexed.map(({ id }) => id));
    return inIndex.map((ids, at) => union(subtract(ids, outdated), matches[at] ?? []));
  }

  private async inIndex(terms: SearchTerms, search: Search, position: Position): Promise<Ranges | undefined> {
    const { feeds, only, common } = search;
    const ids = idsByTable(feeds);
    const among = only ? { shared: intersect(ids.shared, only), private: intersect(ids.private, only) } : ids;
    const runs = await this.index.find({ terms, among, common, oneByOne: only !== undefined }, position);
    if (!runs) return undefined;
    const found: [number, number][] = [];
    for (let at = 0; at < runs.length; at += 2) found.push([runs[at] as number, runs[at + 1] as number]);
    // The private table's runs follow the shared one's.
    return ids.private.length > 0 ? found.sort((a, b) => a[0] - b[0]) : found;
  }
}

// A user's searches come with the same array of feeds, until one of those changes.
const inOrder = weakMemo((feeds: readonly FeedView[]) => feeds.toSorted((a, b) => a._id - b._id));
const numbersOf = weakMemo((feeds: readonly FeedView[]) => feeds.map(({ _id }) => _id));
const idsByTable = weakMemo((feeds: readonly FeedView[]): Record<Table, Ranges> => {
  const ids: Record<Table, [number, number][]> = { shared: [], private: [] };
  for (const { _id, owner } of feeds) addFeed(ids[owner === null ? 'shared' : 'private'], _id);
  return ids;
});

/** Adds all of a later feed's ids. Neighbouring feeds share a range. */
function addFeed(ids: [number, number][], feed: number): void {
  const [last, end] = [ids.at(-1), entryId(feed, SEQUENCES - 1)];
  if (last?.[1] === end - SEQUENCES) last[1] = end;
  else ids.push([entryId(feed, 1), end]);
}
