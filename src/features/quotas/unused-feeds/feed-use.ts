// Who uses a feed, and when one that nobody uses is due to be erased.
import type { FeedTie } from './feed-tie.projection.js';

const KEEP_UNUSED_MS = 30 * 24 * 3600 * 1000;
/** Far longer than a request takes from registering a feed to subscribing to it. One that takes longer starts afresh. */
const KEEP_UNCLAIMED_MS = 10 * 60_000;

/** A `FeedTie`, with the facts that come from the reader's stream and from the user's account. */
export interface CheckedTie extends Pick<FeedTie, 'user' | 'state' | 'since'> {
  position: number;
  /** A subscription, a kept entry or a comment. */
  inUse: boolean;
  accountErased: boolean;
}

export interface UnusedFeed {
  feed: number;
  /** When it was last used, or else registered. */
  since: number;
  /** The account that left it last, if any that still exists did. */
  leftBy: string | null;
  /** The account that used it last is being erased. */
  orphaned: boolean;
}

/** Undefined if an existing account uses the feed. */
export function unusedFeed(feed: number, ties: CheckedTie[]): UnusedFeed | undefined {
  if (ties.some(({ inUse, accountErased }) => inUse && !accountErased)) return undefined;
  const latestFirst = ties.toSorted((a, b) => Number(b.inUse) - Number(a.inUse) || b.position - a.position);
  const last = latestFirst.find(({ user }) => user !== null);
  const orphaned = last?.accountErased ?? false;
  const { since = 0 } = latestFirst.find(({ state }) => state !== 'open') ?? ties[0] ?? {};
  return { feed, since, leftBy: orphaned ? null : (last?.user ?? null), orphaned };
}

/** A time far in the future came from a clock that was wrong, and counts as old. */
export function isExpired({ since, leftBy, orphaned }: UnusedFeed, now: number): boolean {
  return orphaned || Math.abs(now - since) >= (leftBy === null ? KEEP_UNCLAIMED_MS : KEEP_UNUSED_MS);
}
