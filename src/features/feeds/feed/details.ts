import { includes } from '../../../platform/primitives/ranges.js';
import type { FeedDiff } from '../diff/feed-diff.js';
import type { FeedEvent } from './feed.events.js';
import type { FeedSummary } from './pruning.events.js';

const FIELDS = ['description', 'language', 'iconUrl'] as const;

/**
 * The events for what a document says about its feed and its stored entries. Some descriptions carry the time of day, so
 * a feed's detail is recorded when it first has a value, and after that only with a fetch that `changed` something else.
 */
export function recordDetails(
  { feed, details: known, pruned }: Pick<FeedSummary, 'details' | 'pruned'> & { feed: number },
  { details, detailed }: FeedDiff,
  { isWhole, changed }: { isWhole: boolean; changed: boolean },
): FeedEvent[] {
  const events = detailed
    .filter(({ seq }) => !includes(pruned, seq))
    .map((entry): FeedEvent => ({ type: 'EntryDescribed', data: { feed, ...entry } }));
  const differing = FIELDS.filter((field) => details[field] !== (known?.[field] ?? null));
  const news = changed ? differing : differing.filter((field) => !known?.[field]);
  if (!isWhole || news.length === 0) return events;
  const values = Object.fromEntries(news.map((field) => [field, details[field]]));
  return [...events, { type: 'FeedDescribed', data: { feed, details: { ...(known ?? details), ...values } } }];
}
