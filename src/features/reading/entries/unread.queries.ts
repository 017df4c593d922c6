import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import type { Category } from '../subscriptions/subscription.contract.js';
import { type SubscribedFeed, SubscribedFeeds, unreadIn } from '../subscriptions/subscribed-feeds.js';

/** The unread counts of a user, as JSON. */
export class CountUnread extends Query<Buffer> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(CountUnread)
export class CountUnreadHandler implements IQueryHandler<CountUnread> {
  private readonly answers = new WeakMap<readonly SubscribedFeed[], Buffer>();

  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: CountUnread): Promise<Buffer> {
    const subscribedFeeds = await this.subscribedFeeds.all(user);
    const known = this.answers.get(subscribedFeeds);
    if (known) return known;
    const byCategory = (await this.categories.allOf(user)).map(({ category }) => [category, 0] as const);
    // An object with a thousand keys takes ten times as long to make and serialise. Ids are ASCII letters and digits.
    let [total, sources] = [0, ''];
    for (const subscribed of subscribedFeeds) {
      if (subscribed.subscription.source === null) continue;
      const count = unreadIn(subscribed);
      total += count;
      sources += `,"${subscribed.subscription.source}":${count}`;
    }
    const categories = JSON.stringify(Object.fromEntries([...byCategory, ...unreadByCategory(subscribedFeeds)]));
    const json = Buffer.from(`{"total":${total},"sources":{${sources.slice(1)}},"categories":${categories}}`, 'latin1');
    this.answers.set(subscribedFeeds, json);
    return json;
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
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: ListCategories): Promise<Category[]> {
    const unread = unreadByCategory(await this.subscribedFeeds.all(user));
    const categories = await this.categories.allOf(user);
    return categories.map(({ category: id, name }) => ({ id, name, unread: unread.get(id) ?? 0 }));
  }
}

function unreadByCategory(subscribedFeeds: readonly SubscribedFeed[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const subscribed of subscribedFeeds) {
    const { category } = subscribed.subscription;
    if (category !== null) counts.set(category, (counts.get(category) ?? 0) + unreadIn(subscribed));
  }
  return counts;
}
