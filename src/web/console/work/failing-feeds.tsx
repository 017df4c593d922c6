import type { VNode } from 'preact';
import type { FailingFeed, FailingFeeds as Answer } from '../../../features/operations/admin/work.contract.js';
import { formatCount } from '../../shared/format/numbers.js';
import { formatDateTime, formatRelative } from '../../shared/format/time.js';
import { PagedPanel } from '../parts/paged-panel.js';
import { StreamLink } from '../parts/stream-link.js';

export function FailingFeeds(): VNode {
  return (
    <PagedPanel<Answer> name="Feeds" path="admin/feeds/failing" none="No feed is failing.">
      {({ items, total }) => (
        <>
          <p class="muted">{formatCount(total, 'feed is', 'feeds are')} failing.</p>
          <ul class="plain">
            {items.map((feed) => (
              <li key={feed.id} class="item">
                <div class="grow">
                  <StreamLink stream={`feed-${feed.id}`}>{feed.title ?? `Feed ${feed.id}`}</StreamLink>
                  <p class="failure">{feed.error}</p>
                  <p class="hint">{factsOf(feed)}</p>
                </div>
              </li>
            ))}
          </ul>
        </>
      )}
    </PagedPanel>
  );
}

function factsOf({ url, subscribers, failingSince, nextFetchAt }: FailingFeed): string {
  return [
    url,
    formatCount(subscribers, 'subscriber'),
    failingSince && `since ${formatDateTime(failingSince)}`,
    nextFetchAt ? `next poll ${formatRelative(nextFetchAt)}` : 'no longer polled',
  ]
    .filter(Boolean)
    .join(' · ');
}
