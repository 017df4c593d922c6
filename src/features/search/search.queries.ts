import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { entryId, type FeedView, SEQUENCES } from '../feeds/feed/feed.contract.js';
import type { Position } from '../../platform/event-log/event-log.js';
import { type Ranges, rangesOf, subtract, union } from '../../platform/primitives/ranges.js';
import type { Table } from './index-writer.js';
import { compileQuery, evaluate, type SearchTerms, termsIn } from './language/query.js';
import { GetTimelines } from '../feeds/timeline/timeline.queries.js';
import { keyedBetween, type Timeline } from '../feeds/timeline/timeline.contract.js';
import { SearchIndex } from './search.projection.js';
import { entriesChangedAfter } from './unindexed-entries.js';
import { entryIds, seqsByFeed } from '../feeds/entries/entry-ids.contract.js';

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
    const query = compileQuery(q);
    if (feeds.length === 0) return new Map();
    const numbers = feeds.map(({ _id }) => _id).sort((a, b) => a - b);
    // Taken first, since an entry that arrives during the search may hold an excluded word.
    const timelines = query.kind === 'terms' ? [] : await this.queries.execute(new GetTimelines(numbers));
    const idsOf = (select: (timeline: Timeline) => Ranges): Ranges =>
      timelines.flatMap((timeline, index) => entryIds(numbers[index] as number, select(timeline)));
    const terms = termsIn(query);
    const found = terms.length > 0 ? await this.matchingIds(terms, feeds) : [];
    return seqsByFeed(
      evaluate(query, {
        all: () => idsOf(({ entries }) => entries),
        withTerms: (each) => found[terms.indexOf(each)] ?? [],
        datedIn: ({ from, to }) => idsOf(({ byDate }) => keyedBetween(byDate, from, to - 1)),
      }),
    );
  }

  /** What the index lacks of these feeds is searched apart, so that a backlog of other feeds holds up no search. */
  private async matchingIds(terms: SearchTerms[], feeds: readonly FeedView[]): Promise<Ranges[]> {
    const needed = feeds.reduce((last, { _id }) => Math.max(last, this.index.neededFor(_id)), 0);
    const indexed = await this.index.progressTowards(needed);
    const behind = feeds.filter(({ _id }) => this.index.neededFor(_id) > indexed);
    const unindexed = indexed < needed ? await entriesChangedAfter(this.queries, behind, indexed) : undefined;
    const matches = unindexed?.length ? await this.index.findAmong(terms, unindexed) : [];
    const outdated = rangesOf(unindexed?.map(({ id }) => id) ?? []);
    const found: Ranges[] = [];
    for (const [at, each] of terms.entries()) {
      const inIndex = await this.inIndex(each, feeds, unindexed ? indexed : needed);
      found.push(union(subtract(inIndex, outdated), matches[at] ?? []));
    }
    return found;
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
