import type { Position } from '../../../platform/event-log/event-log.js';
import type { EventRef } from '../../../platform/event-log/event.js';
import type { FormerNames } from '../../../platform/primitives/former-names.js';
import { type Ranges, upTo } from '../../../platform/primitives/ranges.js';
import type { FeedDetails } from '../parsing/feed-document.js';
import type { Watch } from '../watching/watch.js';
import type { Credentials } from './credentials.js';

export { type CredentialChanges, type Credentials, credentialsElsewhere, mergeCredentials } from './credentials.js';
export { imageTypeOf } from '../parsing/image-types.js';
export { type EntryBody, type EntryProcessing, UNPROCESSED } from './entry-body.js';
export { sourceKey, type Watch, WATCH_KINDS } from '../watching/watch.js';
export { parseFeedAddress } from './feed-address.js';

/** An entry's id is its feed's number, followed by its sequence in seven digits. */
export const SEQUENCES = 10_000_000;

export function entryId(feed: number, seq: number): number {
  return feed * SEQUENCES + seq;
}

export function splitEntryId(id: number): { feed: number; seq: number } {
  return { feed: Math.floor(id / SEQUENCES), seq: id % SEQUENCES };
}

/** For a collection whose ids are those of entries: matches some of a feed's, by default all, but no tombstone. */
export function entriesFilter(feed: number, seqs: Ranges = [[1, SEQUENCES - 1]]): Record<string, unknown> {
  const between = (from = 0, to = 0): object => ({ $gte: entryId(feed, from), $lte: entryId(feed, to) });
  return {
    // With these bounds, a cache need not try each range on the entries of other feeds.
    _id: between(seqs[0]?.[0], seqs.at(-1)?.[1]),
    gone: { $exists: false },
    ...(seqs.length > 1 && { $or: seqs.map(([from, to]) => ({ _id: between(from, to) })) }),
  };
}

export interface FeedAddress {
  url: string;
  credentials: Credentials | null;
  /** The address named no scheme, and was given https. */
  schemeGuessed?: boolean;
  watch?: Watch;
}

/** A private feed belongs to one user, and nobody finds it by its address. */
export function isPrivate({ credentials, watch }: Pick<FeedAddress, 'credentials' | 'watch'>): boolean {
  return credentials !== null || watch !== undefined;
}

/** Where a new subscriber starts. */
export interface SubscriptionStart {
  feed: number;
  url: string;
  private: boolean;
  watch?: Watch;
  userAgent?: string;
  /** The feed's last sequence. */
  head: number;
  /** No fetch has succeeded for the subscriber yet, so all entries are hidden. */
  pending?: true;
  /** The entries that the publisher no longer lists. */
  hidden: Ranges;
  /** The revision of the feed's stream at which its latest recorded fetch began. */
  fetchRevision: number;
}

export function asPending(start: SubscriptionStart): SubscriptionStart {
  return { ...start, hidden: upTo(SEQUENCES - 1), pending: true };
}

/** A source that waits for a successful fetch. */
export interface PendingSource {
  user: string;
  source: string;
}

/** What a source shows of its feed. */
export interface FeedHeader {
  url: string;
  title: string | null;
  siteUrl: string | null;
  /** Null until the feed has given any. */
  details: FeedDetails | null;
  failure: { reason: string; since: string } | null;
  /** Set if the address is a web page, of which the feed is made. */
  watch?: Watch;
}

/** How many of its latest milestones a feed's view lists. With that many, a replay reads the whole stream. */
export const MAX_MILESTONES = 256;

export interface FeedView extends FeedHeader {
  _id: number;
  /** Set for a private feed. */
  owner: string | null;
  /** Earlier values of `title ?? url`. */
  formerNames: FormerNames;
  /** The last sequence. The feed's `Timeline` knows each entry's date and arrival. */
  head: number;
  /** The entries that retention has removed. No list, count or search may show them. */
  pruned: Ranges;
  /** The revisions of the events that set the header: all that a replay has to read. */
  milestones: number[];
  /** The revision of the latest `FeedCompacted`, which has the header that the milestones begin from. */
  compaction: number | null;
  /** The position of the last milestone or compaction. */
  changedAt: Position;
  /** The last milestone, discovery, prune or compaction. */
  latest: EventRef;
}

/** Which of a feed's entries have changed since they were discovered. */
export interface FeedEdits {
  /** The entries whose last edit is after `since`, and at or before `until`. */
  editedBetween(since: Position, until: Position): Ranges;
  /** Undefined if the feed has no edited entry. */
  latest: EventRef | undefined;
}

/** Where a shared feed can be subscribed to with WebSub. */
export interface Hub {
  url: string;
  topic: string;
  /** Whether what the hub delivers may be stored as it is. If not, a delivery only prompts a poll. */
  isTrusted: boolean;
  /** Where the feed's address redirects to, if it does. A poll resolves relative links against that. */
  base?: string;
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
  /** Why the feed is not being polled, if none of its subscribers has room. */
  paused?: string;
}

export interface FailingPoll extends PollTimes {
  /** The feed's number. */
  id: number;
  subscribers: number;
  /** How many polls in a row have failed. */
  failures: number;
}
