// What a feed remembers of a permanent redirect, so that it can return to the address that people know it by.
import { intersect, type Ranges } from '../../../platform/primitives/ranges.js';
import type { FeedDiff } from '../diff/feed-diff.js';

export interface FetchSummary {
  title: string | null;
  offered: Ranges;
}

/** A move is recorded after two redirected polls, so the oldest of the last three fetches is from before the redirect. */
export const RECENT_FETCHES = 3;

export interface Move {
  /** The address that the feed was registered at. */
  from: string;
  /** The feed's last sequence at the move, and its title before it. */
  head: number;
  title: string | null;
  /** The new address listed entries of the old one, as it does when a publisher really moves. */
  continued: boolean;
}

interface Moving {
  url: string;
  head: number;
  move: Move | null;
  recentFetches: FetchSummary[];
}

export function moveAfter({ url, head, move, recentFetches }: Moving, to: string): Move | null {
  const from = move?.from ?? url;
  if (to === from) return null;
  if (move && !move.continued) return move;
  const { title = null, offered = [] } = recentFetches[0] ?? {};
  return { from, head, title, continued: intersect(offered, recentFetches.at(-1)?.offered ?? []).length > 0 };
}

/**
 * Whether a document at the registered address shows that the publication is there again. After a real move it must be
 * ahead of the new address, or that must be failing, so that neither a new owner nor a forgotten copy takes the subscribers.
 */
export function hasReturned(move: Move, feed: { head: number; health: string }, diff: FeedDiff): boolean {
  const sharesEntries = diff.offered.some((seq) => seq <= move.head);
  if (!move.continued) return sharesEntries || (move.title !== null && diff.title === move.title);
  return sharesEntries && (feed.health !== 'healthy' || (feed.head === move.head && diff.discovered.length > 0));
}
