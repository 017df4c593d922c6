import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import type { Unread } from '../entries/entry.contract.js';
import { PastFeeds } from '../replay/past-feeds.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import { HeldEntries } from '../subscriptions/held-entries.js';
import { ReaderCache } from '../subscriptions/reader-cache.js';
import type { Category } from '../subscriptions/subscription.contract.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { follow, sumOf, talliesOf, type Tally } from './tally.js';

/** About 80 MB, when all are used. */
const CACHED_TALLIES = 600_000;
const SOURCES_IN_CACHED_SUMS = 25_000;

/** The result is shared between callers, who must not change it. */
export class CountUnread extends Query<Unread> {
  constructor(
    readonly user: string,
    readonly at?: Date,
  ) {
    super();
  }
}

@QueryHandler(CountUnread)
export class CountUnreadHandler implements IQueryHandler<CountUnread> {
  /** Tallies are far smaller than subscriptions, so they are kept for many more users. */
  private readonly tallies: ReaderCache<Tally[]>;
  private readonly sums: ReaderCache<{ unread: Unread; sources: number }>;

  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
    private readonly heldEntries: HeldEntries,
    private readonly pastFeeds: PastFeeds,
    private readonly queries: QueryBus,
    subscriptions: SubscriptionsModel,
    tail: LogTail,
  ) {
    this.tallies = new ReaderCache(tail, subscriptions, {
      maxSources: CACHED_TALLIES,
      sourcesIn: ({ length }) => length,
      dependsOnFeeds: false,
    });
    this.sums = new ReaderCache(tail, subscriptions, {
      maxSources: SOURCES_IN_CACHED_SUMS,
      sourcesIn: ({ sources }) => sources,
      dependsOnFeeds: true,
    });
  }

  async execute({ user, at }: CountUnread): Promise<Unread> {
    if (at) return sumOf(talliesOf(await this.pastFeeds.of(user, {}, at)), await this.pastFeeds.categories(user, at));
    const { unread } = await this.sums.get(user, async () => {
      const tallies = await this.currentTallies(user);
      const categories = (await this.categories.allOf(user)).map(({ category }) => category);
      return { unread: sumOf(tallies, categories), sources: tallies.length };
    });
    return unread;
  }

  private async currentTallies(user: string): Promise<Tally[]> {
    const count = async (): Promise<Tally[]> => talliesOf(await this.subscribedFeeds.all(user));
    const tallies = await this.tallies.get(user, count);
    const feeds = await this.queries.execute(new GetFeeds(tallies.map(({ feed }) => feed)));
    // Asked last, so that it is true if any of the feeds' entries came after the rules began.
    const hasRules = await this.heldEntries.hasRules(user);
    if (tallies.every((tally, index) => follow(tally, feeds[index], hasRules))) return tallies;
    this.tallies.delete(user);
    return this.tallies.get(user, count);
  }
}

export class ListCategories extends Query<Category[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListCategories)
export class ListCategoriesHandler implements IQueryHandler<ListCategories> {
  constructor(
    private readonly queries: QueryBus,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: ListCategories): Promise<Category[]> {
    const unread = await this.queries.execute(new CountUnread(user));
    const categories = await this.categories.allOf(user);
    return categories.map(({ category: id, name }) => ({ id, name, unread: unread.categories[id] ?? 0 }));
  }
}
