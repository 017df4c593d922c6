import type { Position } from '../../../platform/event-log/event-log.js';
import type { EventRef } from '../../../platform/event-log/event.js';
import type { FormerNames } from '../../../platform/primitives/former-names.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';

export { type EntryBody, type EntryProcessing, UNPROCESSED } from './entry-body.js';
export { parseFeedAddress } from './feed-address.js';

/** An entry's id is its feed's number, followed by its sequence in seven digits. */
export const SEQUENCES = 10_000_000;

export function entryId(feed: number, seq: number): number {
  return feed * SEQUENCES + seq;
}

export function splitEntryId(id: number): { feed: number; seq: number } {
  return { feed: Math.floor(id / SEQUENCES), seq: id % SEQUENCES };
}

export interface Credentials {
  username: string;
  password: string;
}

export interface FeedAddress {
  url: string;
  credentials: Credentials | null;
}

/** Where a new subscriber starts. */
export interface SubscriptionStart {
  feed: number;
  url: string;
  private: boolean;
  /** No fetch has succeeded for the subscriber yet, so all entries are hidden. */
  pending?: true;
  /** The entries that the publisher no longer lists. */
  hidden: Ranges;
  /** The revision of the feed's stream at which its latest recorded fetch began. */
  fetchRevision: number;
}

/** A source that waits for a successful fetch. */
export interface PendingSource {
  user: string;
  source: string;
}

export interface FeedView {
  _id: number;
  url: string;
  /** Set for a private feed. */
  owner: string | null;
  title: string | null;
  siteUrl: string | null;
  /** Earlier values of `title ?? url`. */
  formerNames: FormerNames;
  failure: { reason: string; since: string } | null;
  /** `sortKeys[seq - 1]` is an entry's place in time. They rise, and their number is the last sequence. */
  sortKeys: number[];
  /** For each fetch that brought entries: the last of them, its position in the log, and the time. */
  arrivals: { seqs: number[]; positions: Position[]; times: number[] };
  /** The entries that retention has removed. No list, count or search may show them. */
  pruned: Ranges;
  /** The revisions of the events that set `url`, `title`, `siteUrl` and `failure`: all that a replay has to read. */
  milestones: number[];
  /** The position of the last milestone. */
  changedAt: Position;
  /** The last milestone or discovery. */
  latest: EventRef;
}

/** Which of a feed's entries have changed since they were discovered. */
export interface FeedEdits {
  _id: number;
  /** By sequence: the position of the entry's last edit. */
  editedAt: Record<number, Position>;
  count: number;
  latest: EventRef;
}

export interface PollResult {
  outcome: 'changed' | 'unchanged' | 'failed';
  discovered: number;
}

export interface PollTimes {
  lastFetchedAt: string | null;
  nextFetchAt: string | null;
  /** Why the latest poll failed. */
  error: string | null;
}

export interface FailingPoll extends PollTimes {
  /** The feed's number. */
  id: number;
  subscribers: number;
  /** How many polls in a row have failed. */
  failures: number;
}
