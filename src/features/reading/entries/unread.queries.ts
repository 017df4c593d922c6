import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import type { Unread } from './entry.contract.js';
import { PastFeeds } from '../replay/past-feeds.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import type { Category } from '../subscriptions/subscription.contract.js';
import { SubscribedFeeds, unreadIn } from '../subscriptions/subscribed-feeds.js';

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
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
    private readonly pastFeeds: PastFeeds,
  ) {}

  async execute({ user, at }: CountUnread): Promise<Unread> {
    const subscribedFeeds = await (at ? this.pastFeeds.of(user, {}, at) : this.subscribedFeeds.all(user));
    const categories = at
      ? await this.pastFeeds.categories(user, at)
      : (await this.categories.allOf(user)).map(({ category }) => category);
    const unread: Unread = { total: 0, sources: {}, categories: {} };
    for (const category of categories) unread.categories[category] = 0;
    for (const subscribed of subscribedFeeds) {
      const { source, category } = subscribed.subscription;
      if (source === null) continue;
      const count = unreadIn(subscribed);
      unread.total += count;
      unread.sources[source] = (unread.sources[source] ?? 0) + count;
      if (category !== null) unread.categories[category] = (unread.categories[category] ?? 0) + count;
    }
    return unread;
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
