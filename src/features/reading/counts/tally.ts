import { includes, type Ranges, sizeWithin } from '../../../platform/primitives/ranges.js';
import type { FeedView } from '../../feeds/feed/feed.contract.js';
import type { Unread } from '../entries/entry.contract.js';
import { headOf, type SubscribedFeed, unreadIn } from '../subscriptions/subscribed-feeds.js';

/** A source's unread count in one feed, which can follow the feed's new entries without the user's marks. */
export interface Tally {
  source: string;
  category: number | null;
  feed: number;
  unread: number;
  /** The feed's last entry and its pruned ones, as of `unread`. */
  head: number;
  pruned: Ranges;
  /** The user gets the entries after `head`: the source is neither pending nor stopped. */
  grows: boolean;
}

export function talliesOf(subscribedFeeds: readonly SubscribedFeed[]): Tally[] {
  const tallies: Tally[] = [];
  for (const subscribed of subscribedFeeds) {
    const { source, category, feed, sets } = subscribed.subscription;
    if (source === null) continue;
    const [head, { pruned }] = [subscribed.held?.after ?? headOf(subscribed), subscribed.feed];
    const grows = includes(sets.unread, subscribed.feed.head + 1);
    tallies.push({ source, category, feed, unread: unreadIn(subscribed), head, pruned, grows });
  }
  return tallies;
}

/**
 * Adds the feed's new entries to the tally. Gives false if it must be counted again: the feed has changed in another way,
 * or its new entries wait for the user's rules.
 */
export function follow(tally: Tally, feed: FeedView | undefined, hasRules: boolean): boolean {
  if (feed?.pruned !== tally.pruned) return false;
  if (feed.head <= tally.head) return true;
  const arrived = feed.head - tally.head - sizeWithin(feed.pruned, tally.head + 1, feed.head);
  if (hasRules && arrived > 0) return false;
  if (tally.grows) tally.unread += arrived;
  tally.head = feed.head;
  return true;
}

export function sumOf(tallies: readonly Tally[], categories: Iterable<number>): Unread {
  // For a plain object, V8 would make a hidden class for each source of each user.
  const sum: Unread = { total: 0, sources: Object.create(null) as Unread['sources'], categories: {} };
  for (const category of categories) sum.categories[category] = 0;
  for (const { source, category, unread } of tallies) {
    sum.total += unread;
    sum.sources[source] = (sum.sources[source] ?? 0) + unread;
    if (category !== null) sum.categories[category] = (sum.categories[category] ?? 0) + unread;
  }
  return sum;
}
