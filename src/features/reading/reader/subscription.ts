import { SEQUENCES } from '../../feeds/feed/feed.contract.js';
import { includes, intersect, type Ranges, subtract, union, upTo } from '../../../platform/primitives/ranges.js';
import { FLAG_NAMES, FLAGS, type Flags, mapFlags } from './flags.js';
import { EMPTY_SETS, havingMark, keptEntries, markValueOf, type Sets, withMark } from './marks.js';
import {
  isSourceStart,
  type MarkData,
  type SourceOptions,
  type SourceStart,
  type SubscriptionEvent,
} from './reader.events.js';

/**
 * One user's state in one feed, as sets of sequences. While the user subscribes, `visible` and `sets.unread` extend past
 * the feed's last entry, so a new entry changes nothing here and no count can drift.
 */
export interface Subscription extends SourceOptions {
  feed: number;
  /** Null once unsubscribed, when only the entries that a mark keeps remain. */
  source: string | null;
  /** The revision of the feed's stream that the source began with. */
  fetchRevision: number;
  /** The address that the user gave, for as long as no fetch of it has succeeded for them. */
  pendingUrl?: string;
  /** The feed is that of the user's saved pages. */
  saved?: true;
  /** The feed is that of the entries which the user imported, and which no feed offers. */
  imported?: true;
  /** The entries that the user has. */
  visible: Ranges;
  /** Named subsets of `visible`. */
  sets: Sets;
}

export const NO_SOURCE = { source: null, ...optionsOf({ name: null, category: null }) };

/** Gives a new object, or undefined when the user has nothing of the feed any more. */
export function evolveSubscription(
  before: Subscription | undefined,
  event: SubscriptionEvent,
  feed: number,
): Subscription | undefined {
  if (isSourceStart(event)) {
    const { source, fetchRevision, hidden, url, pending, stopped } = event.data;
    const entries = withNewEntries(before, subtract(upTo(stopped?.head ?? SEQUENCES - 1), hidden));
    return { feed, source, ...optionsOf(event.data), fetchRevision, ...entries, ...(pending && { pendingUrl: url }) };
  }
  // Saved pages have no source, so they stay as a former source's entries do: while a mark keeps them.
  if ('saved' in event.data) {
    const entries = withNewEntries(before, event.data.entries[feed] ?? []);
    before = { feed, ...NO_SOURCE, fetchRevision: 0, ...kindOfOwnFeed(event.data), ...entries };
  }
  if (!before) return undefined;
  // With a spread, V8 would give each copy its own hidden class, which slows every loop over subscriptions.
  const after = Object.assign({}, before, changedFields(before, event));
  return withoutReleased(after, 'entries' in event.data ? (event.data.entries[feed] ?? []) : after.visible);
}

/** For an event that gives the user entries of their own. */
export function kindOfOwnFeed({ by }: MarkData): Pick<Subscription, 'saved' | 'imported'> {
  return by && 'import' in by ? { imported: true } : { saved: true };
}

/** With no source, drops those of the `touched` entries that no mark keeps. Gives undefined if no entry is left. */
export function withoutReleased(subscription: Subscription, touched: Ranges): Subscription | undefined {
  if (subscription.source !== null) return subscription;
  const released = subtract(touched, keptEntries(subscription, touched));
  const [visible, { sets }] = [subtract(subscription.visible, released), subscription];
  if (visible.length === 0) return undefined;
  return { ...subscription, visible, sets: { ...sets, unread: subtract(sets.unread, released) } };
}

/** Those of `entries` that the user does not have yet become visible and unread. */
function withNewEntries(before: Subscription | undefined, entries: Ranges): Pick<Subscription, 'visible' | 'sets'> {
  const { visible = [], sets = EMPTY_SETS } = before ?? {};
  const added = subtract(entries, visible);
  return { visible: union(visible, added), sets: { ...sets, unread: union(sets.unread, added) } };
}

function changedFields(
  { feed, visible, sets }: Subscription,
  event: Exclude<SubscriptionEvent, SourceStart>,
): Partial<Subscription> {
  const { type, data } = event;
  if (type === 'SourceChanged') {
    const arrived = (entries: Ranges): Ranges => (data.stopped ? intersect(entries, upTo(data.stopped.head)) : entries);
    return { ...optionsOf(data), visible: arrived(visible), sets: { ...sets, unread: arrived(sets.unread) } };
  }
  if (type === 'SourceRemoved') return NO_SOURCE;
  return { sets: withMark(sets, markValueOf(event), data.entries[feed] ?? []) };
}

/** Roughly the memory that a subscription takes. */
export function bytesOf(subscription: Subscription | undefined): number {
  if (!subscription) return 0;
  let ranges = subscription.visible.length;
  for (const set of Object.values(subscription.sets)) ranges += set.length;
  return 1000 + 80 * ranges;
}

export function flagsOf({ sets }: Subscription, seq: number): Flags {
  return mapFlags((flag) => includes(sets[FLAGS[flag].set], seq) === FLAGS[flag].inSet);
}

/** The visible entries that have these flags, of all or of those `among`. */
export function withFlags({ visible, sets }: Subscription, flags: Partial<Flags>, among?: Ranges): Ranges {
  let ranges = among ? intersect(among, visible) : visible;
  for (const flag of FLAG_NAMES) {
    const value = flags[flag];
    if (value !== undefined) ranges = havingMark(sets, flag, value, ranges);
  }
  return ranges;
}

/** Every option, with null for those that are not set. */
export function optionsOf(options: SourceOptions): Required<SourceOptions> {
  const { name, category, processing = null, pollMinutes = null, userAgent = null, stopped = null } = options;
  return { name, category, processing, pollMinutes, userAgent, stopped };
}

/**
 * Whether this is the subscription to its source's present feed. A source whose address has changed also has one to each
 * former feed, which holds the entries from there.
 */
export function isCurrent({ source, stopped }: Pick<Subscription, 'source' | 'stopped'>): boolean {
  return source !== null && stopped?.why !== 'moved';
}
