import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import type { Category } from '../subscriptions/reading.contract.js';
import { type Shelf, Shelves, unreadOn } from '../subscriptions/subscribed-feeds.js';

/** The unread counts of a user, as JSON. */
export class CountUnread extends Query<Buffer> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(CountUnread)
export class CountUnreadHandler implements IQueryHandler<CountUnread> {
  private readonly answers = new WeakMap<readonly Shelf[], Buffer>();

  constructor(
    private readonly shelves: Shelves,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: CountUnread): Promise<Buffer> {
    const shelves = await this.shelves.all(user);
    const known = this.answers.get(shelves);
    if (known) return known;
    const byCategory = (await this.categories.allOf(user)).map(({ category }) => [category, 0] as const);
    // An object with a thousand keys takes ten times as long to make and serialise. Ids are ASCII letters and digits.
    let [total, sources] = [0, ''];
    for (const shelf of shelves) {
      if (shelf.subscription.source === null) continue;
      const count = unreadOn(shelf);
      total += count;
      sources += `,"${shelf.subscription.source}":${count}`;
    }
    const categories = JSON.stringify(Object.fromEntries([...byCategory, ...unreadByCategory(shelves)]));
    const json = Buffer.from(`{"total":${total},"sources":{${sources.slice(1)}},"categories":${categories}}`, 'latin1');
    this.answers.set(shelves, json);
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
    private readonly shelves: Shelves,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: ListCategories): Promise<Category[]> {
    const unread = unreadByCategory(await this.shelves.all(user));
    const categories = await this.categories.allOf(user);
    return categories.map(({ category: id, name }) => ({ id, name, unread: unread.get(id) ?? 0 }));
  }
}

function unreadByCategory(shelves: readonly Shelf[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const shelf of shelves) {
    const { category } = shelf.subscription;
    if (category !== null) counts.set(category, (counts.get(category) ?? 0) + unreadOn(shelf));
  }
  return counts;
}
