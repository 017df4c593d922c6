import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import type { FeedView } from '../../feeds/feed/feed.contract.js';
import { feedEvents } from '../../feeds/feed/feed.events.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { noSuchCategory, noSuchSource, sourceIn } from '../reader/subscription.decisions.js';
import { CategoriesModel } from './category.projection.js';
import { readerStream } from '../reader/reader.events.js';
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

const KEPT_SHELVES = 100_000;
const KEPT_SOURCES = 20_000;
/** A rebuild or a skip mends documents with no event about them, so nothing is kept for long. */
const KEPT_MS = 1000;

/** Joins the two read models that every count and list starts from. */
@Injectable()
export class Shelves {
  /** By the user's stream, until an event changes that user or any feed. */
  private readonly kept = new LRUCache<string, Promise<readonly Shelf[]>>({ maxSize: KEPT_SHELVES, ttl: KEPT_MS });
  /** Spares a search through all of a user's subscriptions. */
  private readonly feedsOfSources = new LRUCache<string, number>({ max: KEPT_SOURCES });

  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly categories: CategoriesModel,
    private readonly queries: QueryBus,
    tail: LogTail,
  ) {
    tail.listen(({ type, stream }) => {
      // It changes nothing on a shelf, and comes several times for each scraped entry.
      if (type === 'EntryProcessed') return;
      if (!(type in feedEvents || type === 'AccountErased')) this.kept.delete(stream);
      else if (this.kept.size > 0) this.kept.clear();
    });
  }

  /** All of a user's, with those that were left. It is the same array for as long as nothing in it changes. */
  async all(user: string): Promise<readonly Shelf[]> {
    const stream = readerStream(user);
    const kept = this.kept.get(stream);
    if (kept) return kept;
    // Put in before it is made, so that an event which comes meanwhile takes it out.
    const making = this.subscriptions.allOf(user).then((subscriptions) => this.join(subscriptions));
    this.kept.set(stream, making, { size: 1 });
    const shelves = await making.catch((error: unknown) => {
      this.kept.delete(stream);
      throw error;
    });
    if (this.kept.peek(stream) === making)
      this.kept.set(stream, Promise.resolve(shelves), { size: shelves.length + 1 });
    return shelves;
  }

  /** Throws `NotFound` for a source or a category that is not the user's. */
  async of(user: string, { source, category, withLeft }: Scope = {}): Promise<Shelf[]> {
    if (category !== undefined && !(await this.categories.one(user, category))) throw noSuchCategory();
    const shelves = await (source === undefined
      ? this.all(user)
      : this.join([await this.subscriptionOf(user, source)]));
    return shelves.filter(
      ({ subscription: each }) =>
        (withLeft || each.source !== null) && (category === undefined || each.category === category),
    );
  }

  async one(user: string, source: string): Promise<Shelf> {
    const [shelf] = await this.of(user, { source });
    if (!shelf) throw noSuchSource();
    return shelf;
  }

  private async subscriptionOf(user: string, source: string): Promise<SubscriptionDoc> {
    const feed = this.feedsOfSources.get(source);
    const known = feed === undefined ? undefined : await this.subscriptions.one(user, feed);
    if (known?.source === source) return known;
    const found = sourceIn((await this.subscriptions.group(user)).values(), source);
    this.feedsOfSources.set(found.source, found.feed);
    return found;
  }

  private async join(subscriptions: SubscriptionDoc[]): Promise<Shelf[]> {
    const feeds = await this.queries.execute(new GetFeeds(subscriptions.map(({ feed }) => feed)));
    const shelves: Shelf[] = [];
    subscriptions.forEach((subscription, index) => {
      const feed = feeds[index];
      if (feed) shelves.push({ subscription, feed });
    });
    return shelves;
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
