import { SEQUENCES } from '../../feeds/feed/feed.contract.js';
import { includes, intersect, type Ranges, subtract, union, upTo } from '../../../platform/primitives/ranges.js';
import type { FlagEvent, FlagName, SourceEvent, SourceOptions } from './reader.events.js';

export type Flags = Record<FlagName, boolean>;

/**
 * One user's state in one feed, as sets of sequences. While the user subscribes, `visible` and `unread` run on past the
 * feed's last entry, so a new entry costs nothing here and no count can drift.
 */
export interface Subscription extends SourceOptions {
  feed: number;
  /** Null once unsubscribed, when only the starred and bookmarked entries are left. */
  source: string | null;
  /** The revision of the feed's stream that the source began with. */
  fetchRevision: number;
  /** The feed is that of the user's saved pages. */
  saved?: true;
  visible: Ranges;
  unread: Ranges;
  starred: Ranges;
  bookmarked: Ranges;
}

const EVERYTHING = upTo(SEQUENCES - 1);

/** Gives a new object, or undefined when nothing of the feed is left to the user. */
export function evolveSubscription(
  before: Subscription | undefined,
  event: SourceEvent | FlagEvent,
  feed: number,
): Subscription | undefined {
  if (event.type === 'SourceAdded') {
    const { source, name, category, fetchRevision, hidden, processing = null } = event.data;
    const { visible = [], unread = [], starred = [], bookmarked = [] } = before ?? {};
    const offered = subtract(subtract(EVERYTHING, hidden), visible);
    return {
      feed,
      source,
      name,
      category,
      processing,
      fetchRevision,
      visible: union(visible, offered),
      unread: union(unread, offered),
      starred,
      bookmarked,
    };
  }
  if ('saved' in event.data) before = withSaved(before, feed, event.data.entries[feed] ?? []);
  if (!before) return undefined;
  // A spread would give each copy a hidden class of its own, and slow every loop over subscriptions.
  const after = Object.assign({}, before, change(before, event, feed));
  if (after.source !== null) return after;
  const kept = union(after.starred, after.bookmarked);
  return kept.length > 0 ? { ...after, visible: kept, unread: intersect(after.unread, kept) } : undefined;
}

/** Saved pages are in a feed that is no source, and stay like a former source's entries: while starred or bookmarked. */
function withSaved(before: Subscription | undefined, feed: number, saved: Ranges): Subscription {
  const { visible = [], unread = [], starred = [], bookmarked = [] } = before ?? {};
  const none = { source: null, name: null, category: null, fetchRevision: 0 };
  return { feed, ...none, saved: true, visible, unread: union(unread, subtract(saved, visible)), starred, bookmarked };
}

function change(
  { unread, starred, bookmarked }: Subscription,
  { type, data }: Exclude<SourceEvent | FlagEvent, { type: 'SourceAdded' }>,
  feed: number,
): Partial<Subscription> {
  if (type === 'SourceChanged')
    return { name: data.name, category: data.category, processing: data.processing ?? null };
  if (type === 'SourceRemoved') return { source: null, name: null, category: null, processing: null };
  const entries = data.entries[feed] ?? [];
  switch (type) {
    case 'EntriesRead':
      return { unread: subtract(unread, entries) };
    case 'EntriesUnread':
      return { unread: union(unread, entries) };
    case 'EntriesStarred':
      return { starred: union(starred, entries) };
    case 'EntriesUnstarred':
      return { starred: subtract(starred, entries) };
    case 'EntriesBookmarked':
      return { bookmarked: union(bookmarked, entries) };
    case 'EntriesUnbookmarked':
      return { bookmarked: subtract(bookmarked, entries) };
  }
}

export function flagsOf({ unread, starred, bookmarked }: Subscription, seq: number): Flags {
  return {
    is_read: !includes(unread, seq),
    is_starred: includes(starred, seq),
    is_bookmarked: includes(bookmarked, seq),
  };
}

/** The visible entries that have these flags, of all or of those `among`. */
export function withFlags(subscription: Subscription, flags: Partial<Flags>, among?: Ranges): Ranges {
  const { visible, unread, starred, bookmarked } = subscription;
  let ranges = among ? intersect(among, visible) : visible;
  if (flags.is_starred !== undefined) ranges = (flags.is_starred ? intersect : subtract)(ranges, starred);
  if (flags.is_bookmarked !== undefined) ranges = (flags.is_bookmarked ? intersect : subtract)(ranges, bookmarked);
  if (flags.is_read !== undefined) ranges = (flags.is_read ? subtract : intersect)(ranges, unread);
  return ranges;
}

export function sizeOfSubscription({ visible, unread, starred, bookmarked }: Subscription): number {
  return 600 + 64 * (visible.length + unread.length + starred.length + bookmarked.length);
}
