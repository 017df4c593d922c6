// Tells a list which feeds can reach its page, so that thousands of others are passed over without reading them.
import { weakMemo } from '../../../platform/primitives/weak-memo.js';
import type { RunGroup } from '../../feeds/timeline/timeline.contract.js';
import { type Subscription, withFlags } from '../reader/subscription.js';
import type { SubscribedFeed } from '../subscriptions/subscribed-feeds.js';
import { firstInOrder, type Order } from './entry-order.js';

/** By a feed's index: none of its entries has a key outside these. A feed with none has its lowest above its highest. */
export interface KeyBounds {
  lowest: Float64Array;
  highest: Float64Array;
}

/** A saved page stays where it was saved, whatever date its scrape finds. */
export function runGroupsOf({ subscription, timeline }: SubscribedFeed): readonly RunGroup[] {
  return subscription.saved ? timeline.byDiscovery : timeline.byDate;
}

export const boundsOfAll = weakMemo((feeds: readonly SubscribedFeed[]): KeyBounds => {
  const [lowest, highest] = [new Float64Array(feeds.length), new Float64Array(feeds.length)];
  feeds.forEach((subscribed, index) => {
    const groups = runGroupsOf(subscribed);
    lowest[index] = groups.reduce((key, group) => Math.min(key, group.lowest), Infinity);
    highest[index] = groups.reduce((key, group) => Math.max(key, group.highest), -Infinity);
  });
  return { lowest, highest };
});

/** The keys of a subscription's oldest and newest unread entry, while its feed has these `groups`. */
const unreadKeys = new WeakMap<Subscription, { groups: readonly RunGroup[]; lowest: number; highest: number }>();

/** A click changes one subscription, so only that one's unread entries are looked at again. */
export const boundsOfUnread = weakMemo((feeds: readonly SubscribedFeed[]): KeyBounds => {
  const [lowest, highest] = [new Float64Array(feeds.length), new Float64Array(feeds.length)];
  feeds.forEach((subscribed, index) => {
    const [{ subscription }, groups] = [subscribed, runGroupsOf(subscribed)];
    let keys = unreadKeys.get(subscription);
    if (keys?.groups !== groups) {
      const unread = [{ feed: subscription.feed, groups, ranges: withFlags(subscription, { is_read: false }) }];
      const firstKey = (order: Order): number | undefined =>
        firstInOrder(unread, { order, cursor: undefined, count: 1 })[0]?.sortKey;
      keys = { groups, lowest: firstKey('oldest') ?? Infinity, highest: firstKey('newest') ?? -Infinity };
      unreadKeys.set(subscription, keys);
    }
    lowest[index] = keys.lowest;
    highest[index] = keys.highest;
  });
  return { lowest, highest };
});

const sorted = weakMemo((keys: Float64Array) => keys.toSorted());

/** The indexes of the feeds that have entries. The `count` whose entries begin earliest in the order come first. */
export function likeliestFirst({ lowest, highest }: KeyBounds, order: Order, count: number): number[] {
  const isNewest = order === 'newest';
  const limit = isNewest ? (sorted(highest).at(-count) ?? -Infinity) : (sorted(lowest)[count - 1] ?? Infinity);
  const [likely, others]: [number[], number[]] = [[], []];
  for (let index = 0; index < lowest.length; index++) {
    const [low, high] = [lowest[index] as number, highest[index] as number];
    if (low <= high) ((isNewest ? high >= limit : low <= limit) ? likely : others).push(index);
  }
  return likely.concat(others);
}
