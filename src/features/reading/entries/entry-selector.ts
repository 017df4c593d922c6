import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Invalid } from '../../../platform/primitives/problems.js';
import { intersect } from '../../../platform/primitives/ranges.js';
import { keyedBetween } from '../../feeds/timeline/timeline.contract.js';
import { SearchFeeds } from '../../search/search.queries.js';
import { KEEPING_FLAGS } from '../reader/flags.js';
import { labelSet } from '../reader/marks.js';
import type { EntrySet } from '../reader/reader.events.js';
import { withFlags } from '../reader/subscription.js';
import { PastFeeds } from '../replay/past-feeds.js';
import { type Scope, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { FeedSelection } from './entry-order.js';
import type { EntryFilter } from './entry.contract.js';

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
    const [q, at] = [filter.q?.trim(), filter.at];
    if (q && at) throw new Invalid("q: cannot be combined with at, because the search index has only today's text");
    const scope = among ? { ...scopeOf(filter), withUnsubscribed: true } : scopeOf(filter);
    const inScope = await (at ? this.pastFeeds.of(user, scope, at) : this.subscribedFeeds.of(user, scope));
    const subscribedFeeds = among ? inScope.filter(({ feed }) => feed._id in among) : inScope;
    const feeds = subscribedFeeds.map(({ feed }) => feed);
    const found = q ? await this.queries.execute(new SearchFeeds(q, feeds)) : undefined;
    const selections: Selection[] = [];
    for (const subscribed of subscribedFeeds) {
      const { subscription, feed, timeline } = subscribed;
      if (filter.withoutPrivateFeeds && feed.owner !== null) continue;
      let ranges = withFlags(subscription, filter, found && (found.get(feed._id) ?? []));
      if (among) ranges = intersect(ranges, among[feed._id] ?? []);
      if (filter.label !== undefined) ranges = intersect(ranges, subscription.sets[labelSet(filter.label)] ?? []);
      if (ranges.length === 0) continue;
      // A saved page stays where it was saved, whatever date its scrape finds.
      const groups = subscription.saved ? timeline.byDiscovery : timeline.byDate;
      if (filter.since ?? filter.until) ranges = intersect(ranges, keyedBetween(groups, ...periodOf(filter)));
      selections.push({ subscribed, feed: feed._id, ranges, groups });
    }
    return selections;
  }
}

/** Entries with no source are listed only by a search, or by a mark that keeps them. */
function scopeOf(filter: EntryFilter): Scope {
  const { source, category, q, label } = filter;
  const withUnsubscribed = Boolean(q?.trim()) || label !== undefined || KEEPING_FLAGS.some((flag) => filter[flag]);
  return { source, category, withUnsubscribed };
}

function periodOf({ since, until }: EntryFilter): [from: number, to: number] {
  return [since ? Date.parse(since) : -Infinity, until ? Date.parse(until) : Infinity];
}
