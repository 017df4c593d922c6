import type { PollTimes } from '../../feeds/feed/feed.contract.js';
import type { Source } from './subscription.contract.js';
import { nameOf, type SubscribedFeed, unreadIn } from './subscribed-feeds.js';

export function sourceOf(subscribed: SubscribedFeed, polled: PollTimes | undefined): Source {
  const { subscription, feed } = subscribed;
  return {
    id: subscription.source as string,
    url: feed.url,
    name: nameOf(subscribed),
    siteUrl: feed.siteUrl,
    category: subscription.category,
    fullText: Boolean(subscription.processing),
    stages: subscription.processing ?? [],
    unread: unreadIn(subscribed),
    lastFetchedAt: polled?.lastFetchedAt ?? null,
    nextFetchAt: polled?.nextFetchAt ?? null,
    error: polled?.paused ?? (feed.failure && (polled?.error ?? feed.failure.reason)),
    failingSince: feed.failure?.since ?? null,
  };
}
