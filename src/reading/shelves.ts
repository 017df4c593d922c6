import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FeedView } from '../feeds/feed.contract.js';
import { GetFeeds } from '../feeds/feed.queries.js';
import { noSuchCategory, noSuchSource, sourceIn } from './arranging.js';
import { CategoriesModel } from './category.projection.js';
import { type SubscriptionDoc, SubscriptionsModel } from './subscription.projection.js';

/** A user's subscription beside the feed that it is to. */
export interface Shelf {
  subscription: SubscriptionDoc;
  feed: FeedView;
}

export interface Scope {
  source?: string;
  category?: number;
  /** Also the feeds that the user has left, of which starred or bookmarked entries remain. */
  withLeft?: boolean;
}

/** Joins the two read models that every count and list starts from. */
@Injectable()
export class Shelves {
  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly categories: CategoriesModel,
    private readonly queries: QueryBus,
  ) {}

  /** Throws `NotFound` for a source or a category that is not the user's. */
  async of(user: string, { source, category, withLeft }: Scope = {}): Promise<Shelf[]> {
    if (category !== undefined && !(await this.categories.one(user, category))) throw noSuchCategory();
    const all = await this.subscriptions.allOf(user);
    const chosen = (source === undefined ? all : [sourceIn(all, source)]).filter(
      (each) => (withLeft || each.source !== null) && (category === undefined || each.category === category),
    );
    const feeds = await this.queries.execute(new GetFeeds(chosen.map(({ feed }) => feed)));
    const shelves: Shelf[] = [];
    for (const [index, subscription] of chosen.entries()) {
      const feed = feeds[index];
      if (feed) shelves.push({ subscription, feed });
    }
    return shelves;
  }

  async one(user: string, source: string): Promise<Shelf> {
    const [shelf] = await this.of(user, { source });
    if (!shelf) throw noSuchSource();
    return shelf;
  }
}

export function unreadOn({ subscription, feed }: Shelf): number {
  const head = feed.sortKeys.length;
  let count = 0;
  for (const range of subscription.unread) if (range[0] <= head) count += Math.min(range[1], head) - range[0] + 1;
  return count;
}

export function nameOf({ subscription, feed }: Shelf): string {
  return subscription.name ?? feed.title ?? feed.url;
}
