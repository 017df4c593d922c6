// The decisions behind `PUT /source/{id}`.
import { Conflict } from '../../../platform/primitives/problems.js';
import { union, upTo } from '../../../platform/primitives/ranges.js';
import { asPending, type SubscriptionStart } from '../../feeds/feed/feed.contract.js';
import type { ReaderEvent, SourceOptions } from './reader.events.js';
import type { Reader } from './reader.js';
import {
  added,
  alreadySubscribed,
  changed,
  checkCategory,
  checkFullTextRoom,
  checkRoom,
  processingAfter,
  type ProcessingOptions,
  sourceIn,
  stopAt,
  subscribesTo,
  subscriptionsOf,
} from './subscription.decisions.js';
import { optionsOf, type Subscription } from './subscription.js';

export interface SourceChange {
  user: string;
  source: string;
  changes: Partial<Omit<SourceOptions, 'stopped' | 'processing'>> & ProcessingOptions & { paused?: boolean };
  /** The state of the feed that the source has. */
  present: SubscriptionStart;
  /** The feed that the source is to move to. Its `hidden` has the entries that the source already has. */
  next?: SubscriptionStart;
}

export function changeSource(reader: Reader, { user, source, changes, present, next }: SourceChange): ReaderEvent[] {
  const subscription = sourceIn(reader.subscriptions.values(), source);
  if (subscription.feed !== present.feed) throw new Conflict('url: another request has just changed it. Try again');
  const options = optionsAfter(reader, subscription, changes);
  const { name, category } = options;
  const { paused = Boolean(subscription.stopped) } = changes;
  const ofFormerFeeds = subscriptionsOf(reader, source)
    .filter(({ feed }) => feed !== present.feed && feed !== next?.feed)
    .flatMap((former) => changed(user, former, { name, category }));
  const stop = (why: 'paused' | 'moved'): SourceOptions['stopped'] =>
    stopAt(subscription, why, subscription.stopped?.head ?? present.head);

  if (next) {
    if (subscribesTo(reader, next.feed)) throw alreadySubscribed();
    if (!reader.subscriptions.has(next.feed)) checkRoom(reader, { sources: 1 });
    return [
      ...ofFormerFeeds,
      ...changed(user, subscription, { name, category, processing: null, stopped: stop('moved') }),
      added(reader, user, { ...options, source, start: next, paused }),
    ];
  }
  if (paused || !subscription.stopped)
    return [...ofFormerFeeds, ...changed(user, subscription, { ...options, stopped: paused ? stop('paused') : null })];
  const start = { ...startAfterPause(subscription, present), userAgent: options.userAgent ?? undefined };
  return [...ofFormerFeeds, { ...added(reader, user, { ...options, source, start }), type: 'SourceStarted' }];
}

/** Throws unless the reader may have the options that result. */
export function optionsAfter(reader: Reader, before: Subscription, changes: SourceChange['changes']): SourceOptions {
  checkCategory(reader, changes.category);
  const processing = processingAfter(before.processing ?? null, changes);
  if (processing && !before.processing) checkFullTextRoom(reader);
  const { name = before.name, category = before.category } = changes;
  const { pollMinutes = before.pollMinutes, userAgent = before.userAgent } = changes;
  return optionsOf({ name, category, processing, pollMinutes, userAgent });
}

/**
 * Of what came during the pause, the user gets what the feed still lists. That is what they would get if nobody else had
 * kept the feed polled.
 */
function startAfterPause({ stopped, pendingUrl }: Subscription, present: SubscriptionStart): SubscriptionStart {
  if (pendingUrl) return asPending({ ...present, url: pendingUrl });
  return { ...present, hidden: union(present.hidden, upTo(stopped?.head ?? 0)) };
}
