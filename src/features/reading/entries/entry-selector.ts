import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Invalid } from '../../../platform/primitives/problems.js';
import { intersect, type Ranges } from '../../../platform/primitives/ranges.js';
import { weakMemo } from '../../../platform/primitives/weak-memo.js';
import { entryId } from '../../feeds/feed/feed.contract.js';
import { keyedBetween } from '../../feeds/timeline/timeline.contract.js';
import { SearchFeeds, type WantedPage } from '../../search/search.queries.js';
import { KEEPING_FLAGS } from '../reader/flags.js';
import { labelSet } from '../reader/marks.js';
import type { EntrySet } from '../reader/reader.events.js';
import { withFlags } from '../reader/subscription.js';
import { PastFeeds } from '../replay/past-feeds.js';
import { type Scope, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { type FeedSelection, ListMerge, type ListPage, type PickedEntry } from '../ordering/entry-order.js';
import type { EntryFilter } from './entry.contract.js';
import { boundsOfAll, boundsOfUnread, likeliestFirst, runGroupsOf } from '../ordering/key-bounds.js';

/** `ranges` may extend past the feed's last entry, and over pruned ones. */
export interface Selection extends FeedSelection {
  subscribed: SubscribedFeed;
}

export interface ListFilter extends EntryFilter {
  /** For a list that others will see. */
  withoutPrivateFeeds?: boolean;
  /** The filter is applied to what the user had at this time. */
  at?: Date;
}

/** A search's matches, by feed. */
type Found = Map<number, Ranges>;

/** Finds the entries that fit a filter. Lists and bulk marks share it, so a filter means the same in both. */
@Injectable()
export class EntrySelector {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly pastFeeds: PastFeeds,
    private readonly queries: QueryBus,
  ) {}

  /** Of all the user's entries, or of those `among`. Throws `NotFound` for a source or a category that is not the user's. */
  async select(user: string, filter: ListFilter, among?: EntrySet): Promise<Selection[]> {
    const feeds = await this.feedsOf(user, filter, among);
    const found = await this.search(filter, feeds);
    return feeds.flatMap((subscribed) => selectionIn(subscribed, filter, among, found) ?? []);
  }

  /** The first entries of what `select` gives. It passes over a feed whose dates cannot reach the page. */
  async first(user: string, filter: ListFilter, page: ListPage, among?: EntrySet): Promise<PickedEntry<Selection>[]> {
    const feeds = await this.feedsOf(user, filter, among);
    // Subscriptions of the past are made for each query, so their unread bounds would serve only once.
    const bounds = filter.is_read === false && !filter.at ? boundsOfUnread(feeds) : boundsOfAll(feeds);
    const pick = (count: number, found?: Found): PickedEntry<Selection>[] => {
      const merge = new ListMerge<Selection>({ ...page, count });
      for (const index of likeliestFirst(bounds, page.order, count)) {
        if (!merge.canTake(bounds.lowest[index] as number, bounds.highest[index] as number)) continue;
        const selection = selectionIn(feeds[index] as SubscribedFeed, filter, among, found);
        if (selection) merge.add(selection);
      }
      return merge.first();
    };
    const firstIds = (count: number): number[] => pick(count).map(({ feed, seq }) => entryId(feed, seq));
    return pick(page.count, await this.search(filter, feeds, { count: page.count, firstIds }));
  }

  private async feedsOf(user: string, filter: ListFilter, among?: EntrySet): Promise<readonly SubscribedFeed[]> {
    const { q, at } = filter;
    if (q?.trim() && at)
      throw new Invalid("q: cannot be combined with at, because the search index has only today's text");
    const scope = among ? { ...scopeOf(filter), withUnsubscribed: true } : scopeOf(filter);
    const inScope = await (at ? this.pastFeeds.of(user, scope, at) : this.subscribedFeeds.of(user, scope));
    return among ? inScope.filter(({ feed }) => feed._id in among) : inScope;
  }

  /** Undefined if the filter has no query. */
  private async search(
    filter: ListFilter,
    among: readonly SubscribedFeed[],
    page?: WantedPage,
  ): Promise<Found | undefined> {
    const q = filter.q?.trim();
    if (!q) return undefined;
    return this.queries.execute(new SearchFeeds(q, viewsOf(among), page, savedPagesIn(among)[0]?.feed._id));
  }
}

function selectionIn(
  subscribed: SubscribedFeed,
  filter: ListFilter,
  among: EntrySet | undefined,
  found: Found | undefined,
): Selection | undefined {
  const { subscription, feed } = subscribed;
  const matches = found?.get(feed._id);
  if ((found && !matches) || (filter.withoutPrivateFeeds && feed.owner !== null)) return undefined;
  let ranges = withFlags(subscription, filter, matches);
  if (among) ranges = intersect(ranges, among[feed._id] ?? []);
  if (filter.label !== undefined) ranges = intersect(ranges, subscription.sets[labelSet(filter.label)] ?? []);
  if (ranges.length === 0) return undefined;
  const groups = runGroupsOf(subscribed);
  if (filter.since ?? filter.until) ranges = intersect(ranges, keyedBetween(groups, ...periodOf(filter)));
  return { subscribed, feed: feed._id, ranges, groups };
}

const viewsOf = weakMemo((feeds: readonly SubscribedFeed[]) => feeds.map(({ feed }) => feed));
const savedPagesIn = weakMemo((feeds: readonly SubscribedFeed[]) =>
  feeds.filter(({ subscription }) => subscription.saved),
);

/** Entries with no source are listed only by a search, or by a mark that keeps them. */
function scopeOf(filter: EntryFilter): Scope {
  const { source, category, q, label } = filter;
  const withUnsubscribed = Boolean(q?.trim()) || label !== undefined || KEEPING_FLAGS.some((flag) => filter[flag]);
  return { source, category, withUnsubscribed };
}

function periodOf({ since, until }: EntryFilter): [from: number, to: number] {
  return [since ? Date.parse(since) : -Infinity, until ? Date.parse(until) : Infinity];
}
