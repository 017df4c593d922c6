import type { PollTimes } from '../../feeds/feed/feed.contract.js';
import type { Source } from './subscription.contract.js';
import { nameOf, type SubscribedFeed, unreadIn } from './subscribed-feeds.js';

/** `iconUrl` is only a path, until `AbsoluteIconUrls` completes it. */
export function sourceOf(
  subscribed: SubscribedFeed,
  polled: PollTimes | undefined,
  iconPath: string | undefined,
): Source {
  const { subscription, feed } = subscribed;
  // Earlier times would tell a pending source that somebody else reads its feed.
  const shownFrom = subscription.pendingUrl ? new Date(subscription.addedTime).toISOString() : '';
  const lastFetchedAt = polled?.lastFetchedAt ?? '';
  return {
    id: subscription.source as string,
    url: feed.url,
    kind: feed.watch?.kind ?? 'feed',
    selector: feed.watch?.selector ?? null,
    name: nameOf(subscribed),
    siteUrl: feed.siteUrl,
    description: feed.details?.description ?? null,
    language: feed.details?.language ?? null,
    iconUrl: subscription.pendingUrl ? null : (iconPath ?? null),
    category: subscription.category,
    fullText: Boolean(subscription.processing),
    stages: subscription.processing ?? [],
    paused: Boolean(subscription.stopped),
    pollMinutes: subscription.pollMinutes ?? null,
    userAgent: subscription.userAgent ?? null,
    unread: unreadIn(subscribed),
    lastFetchedAt: lastFetchedAt > shownFrom ? lastFetchedAt : null,
    nextFetchAt: subscription.stopped ? null : (polled?.nextFetchAt ?? null),
    error: polled?.paused ?? (feed.failure && (polled?.error ?? feed.failure.reason)),
    failingSince: feed.failure && (feed.failure.since > shownFrom ? feed.failure.since : shownFrom),
  };
}
