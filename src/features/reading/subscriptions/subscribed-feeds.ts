import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { sizeWithin } from '../../../platform/primitives/ranges.js';
import { weakMemo } from '../../../platform/primitives/weak-memo.js';
import type { FeedView } from '../../feeds/feed/feed.contract.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import type { Timeline } from '../../feeds/timeline/timeline.contract.js';
import { GetTimelines } from '../../feeds/timeline/timeline.queries.js';
import { noSuchCategory, noSuchSource, sourceIn } from '../reader/subscription.decisions.js';
import { isCurrent } from '../reader/subscription.js';
import { CategoriesModel } from './category.projection.js';
import { ReaderCache } from './reader-cache.js';
import { type SubscriptionDoc, SubscriptionsModel } from './subscription.projection.js';
import type { Position } from '../../../platform/event-log/event-log.js';
import { HeldEntries, type WithHeld } from './held-entries.js';

/** A user's subscription beside the feed that it is to. */
export interface SubscribedFeed extends WithHeld {
  feed: FeedView;
}

export interface Scope {
  source?: string;
  category?: number;
  /** Also the feeds with no source: saved pages, and former sources of which a flag keeps entries. */
  withUnsubscribed?: boolean;
}

/** The cache keeps its subscriptions in memory, also those that `SubscriptionsModel` has let go, so it is small. */
const CACHED_FEEDS = 6000;
const CACHED_SOURCES = 20_000;

const withSource = weakMemo((feeds: readonly SubscribedFeed[]) =>
  feeds.filter(({ subscription }) => subscription.source !== null),
);

/** Joins the read models that every count and list starts from. */
@Injectable()
export class SubscribedFeeds {
  private readonly cache: ReaderCache<readonly SubscribedFeed[]>;
  /** Each source's feeds, the present one first, which avoids a search through all of a user's subscriptions. */
  private readonly feedsOfSources = new LRUCache<string, { feeds: number[]; addedAt: number }>({ max: CACHED_SOURCES });

  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly categories: CategoriesModel,
    private readonly queries: QueryBus,
    private readonly heldEntries: HeldEntries,
    private readonly tail: LogTail,
  ) {
    this.cache = new ReaderCache(tail, subscriptions, {
      maxSources: CACHED_FEEDS,
      sourcesIn: ({ length }) => length,
      dependsOnFeeds: true,
    });
  }

  /** All of a user's, also those with no source. */
  all(user: string): Promise<readonly SubscribedFeed[]> {
    return this.heldEntries.without(user, () => this.includingHeld(user));
  }

  /** The latest position by which the user has been given all that arrived. It `lags` if the user's rules are behind. */
  async shownUpTo(user: string): Promise<{ position: Position; lags: boolean }> {
    const now = this.tail.position;
    const subscribedFeeds = (await this.heldEntries.hasRules(user)) ? await this.all(user) : [];
    const position = subscribedFeeds.reduce((last, { held }) => Math.min(last, (held?.position ?? Infinity) - 1), now);
    return { position, lags: position < now };
  }

  /** As `all`, with the entries that wait for the user's rules. No answer may show those. */
  includingHeld(user: string): Promise<readonly SubscribedFeed[]> {
    return this.cache.get(user, async () => this.join(await this.subscriptions.allOf(user)));
  }

  /** Includes each source's former feeds. Throws `NotFound` for a source or a category that is not the user's. */
  async of(user: string, { source, category, withUnsubscribed }: Scope = {}): Promise<readonly SubscribedFeed[]> {
    if (category !== undefined && !(await this.categories.one(user, category))) throw noSuchCategory();
    const subscribedFeeds = await (source === undefined
      ? this.all(user)
      : this.heldEntries.without(user, async () => this.join(await this.subscriptionsOf(user, source))));
    if (category !== undefined) return subscribedFeeds.filter(({ subscription }) => subscription.category === category);
    return withUnsubscribed || source !== undefined ? subscribedFeeds : withSource(subscribedFeeds);
  }

  /** One for each source: its present feed. */
  async current(user: string, scope?: Scope): Promise<SubscribedFeed[]> {
    return (await this.of(user, scope)).filter(({ subscription }) => isCurrent(subscription));
  }

  /** The user's subscription to a feed, as far as it may be shown. */
  async subscription(user: string, feed: number): Promise<SubscriptionDoc | undefined> {
    if (!(await this.heldEntries.hasRules(user))) return this.subscriptions.one(user, feed);
    const [subscribed] = await this.heldEntries.without(user, async () => {
      const subscription = await this.subscriptions.one(user, feed);
      return subscription ? this.join([subscription]) : [];
    });
    return subscribed?.subscription;
  }

  async one(user: string, source: string): Promise<SubscribedFeed> {
    const [subscribed] = await this.current(user, { source });
    if (!subscribed) throw noSuchSource();
    return subscribed;
  }

  private async subscriptionsOf(user: string, source: string): Promise<SubscriptionDoc[]> {
    const byFeed = await this.subscriptions.byFeed(user);
    const known = this.feedsOfSources.get(source);
    const found = known?.feeds.flatMap((feed) => byFeed.get(feed) ?? []).filter((each) => each.source === source) ?? [];
    if (found[0] && isCurrent(found[0]) && found[0].addedAt === known?.addedAt) return found;
    const present = sourceIn(byFeed.values(), source);
    const all = [present, ...[...byFeed.values()].filter((each) => each.source === source && each !== present)];
    this.feedsOfSources.set(source, { feeds: all.map(({ feed }) => feed), addedAt: present.addedAt });
    return all;
  }

  /** Leaves out a subscription whose feed is erased. */
  async join(subscriptions: SubscriptionDoc[]): Promise<SubscribedFeed[]> {
    const numbers = subscriptions.map(({ feed }) => feed);
    const [feeds, timelines] = await Promise.all([
      this.queries.execute(new GetFeeds(numbers)),
      this.queries.execute(new GetTimelines(numbers)),
    ]);
    const subscribedFeeds: SubscribedFeed[] = [];
    subscriptions.forEach((subscription, index) => {
      const feed = feeds[index];
      if (feed) subscribedFeeds.push(withFeed(subscription, feed, timelines[index] as Timeline));
    });
    return subscribedFeeds;
  }
}

/** A pending source shows nothing that was fetched for other users. */
export function withFeed(subscription: SubscriptionDoc, feed: FeedView, timeline: Timeline): SubscribedFeed {
  const url = subscription.pendingUrl;
  return { subscription, feed: url ? { ...feed, url, title: null, siteUrl: null, details: null } : feed, timeline };
}

/** The last entry that counts. A cached feed's `head` moves on, while its timeline stays as it was joined. */
export function headOf({ feed, timeline }: SubscribedFeed): number {
  return Math.min(feed.head, timeline.entries.at(-1)?.[1] ?? 0);
}

export function unreadIn(subscribed: SubscribedFeed): number {
  const [{ unread }, head] = [subscribed.subscription.sets, headOf(subscribed)];
  let count = sizeWithin(unread, 1, head);
  for (const [from, to] of subscribed.feed.pruned)
    if (from <= head) count -= sizeWithin(unread, from, Math.min(to, head));
  return count;
}

export function nameOf({ subscription, feed }: SubscribedFeed): string {
  return subscription.name ?? feed.title ?? feed.url;
}
