import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../../platform/primitives/durations.js';
import { parseDate } from '../../../../platform/dates/dates.js';
import { type Leased, NEVER, type UNHELD } from '../../../../platform/jobs/leased.js';
import type { ResponseHeaders } from '../../../../platform/outbound/outbound.js';
import type { Hub, PendingSource } from '../../feed/feed.contract.js';
import type { IconRequest } from '../../icons/icons.js';
import type { HubLinks } from '../../parsing/feed-document.js';
import { earliestPollAt, nextPollAt } from './cadence.js';

const WEEK_MS = 7 * DAY_MS;
/** While a hub pushes a feed's entries, polls only catch what it misses. */
const SAFETY_NET_MS = 6 * HOUR_MS;
/** Raise this when Feedlog takes more from a document than before: every feed is then read again at its next poll. */
const READER_VERSION = 2;

/** What a poll leaves for the next one. It is no history: losing it costs one unconditional poll. Times are epoch ms. */
export interface PollState {
  /** When the latest poll began, or 0. */
  fetchedAt: number;
  /** The next poll for a subscriber who has chosen no interval, and the soonest for one who has. */
  plannedAt: number;
  earliestAt?: number;
  etag: string | null;
  lastModified: string | null;
  /** The latest `Date` that the server gave, and the hash of the last document read. Neither is ever sent. */
  date: number;
  hash: string | null;
  /** When a poll last went without validators. */
  fullFetchAt: number;
  changedAt: number;
  ttlMinutes: number | null;
  /** The `READER_VERSION` of the latest poll. */
  readerVersion: number;
  /** The last document's `itunes:new-feed-url`. */
  newFeedUrl: string | null;
  /** When the address in `newFeedUrl` was last found not to have this feed. */
  newFeedUrlRejectedAt?: number;
  /** The last document's own links, and the hub that they and its headers lead to. */
  hubLinks: HubLinks | null;
  hub: Hub | null;
  icon: IconRequest | null;
  /** Where the last poll was sent, by a permanent redirect or by `newFeedUrl`. */
  movingTo: string | null;
  /** When a poll last tried the feed's registered address. */
  oldAddressTriedAt: number;
  /** When the latest poll began that got this feed from its registered address. */
  confirmedAt: number;
  /** The pending sources that the latest poll was made for. */
  triedFor: string[];
  failures: number;
  error: string | null;
}

/** Its `_id` is the feed's number, and its `group` the host. */
export interface PollRow extends Leased {
  _id: number;
  /** The subscribers' ids. Polling ends with the last. */
  watchers: string[];
  /** The `pollMinutes` of the subscribers who have chosen them. */
  intervals?: Record<string, number>;
  pending?: PendingSource[];
  /** When a user last asked for a poll, due or not. */
  requestedAt: number;
  /** The publisher's `Retry-After`, which nothing overrides. */
  pausedUntil: number;
  /** Until when a hub can be relied on to push the feed's entries. */
  pushedUntil?: number;
  /** A poll fell due while no subscriber had room, and waits until one has. */
  overQuota?: boolean;
  state: PollState;
}

export const UNPOLLED: PollState = {
  fetchedAt: 0,
  plannedAt: 0,
  etag: null,
  lastModified: null,
  date: 0,
  hash: null,
  fullFetchAt: 0,
  changedAt: 0,
  ttlMinutes: null,
  readerVersion: 0,
  newFeedUrl: null,
  hubLinks: null,
  hub: null,
  icon: null,
  movingTo: null,
  oldAddressTriedAt: 0,
  confirmedAt: 0,
  triedFor: [],
  failures: 0,
  error: null,
};

export function newRow(feed: number, url: string): Omit<PollRow, keyof typeof UNHELD> {
  return { _id: feed, group: hostOf(url), dueAt: NEVER, watchers: [], requestedAt: 0, pausedUntil: 0, state: UNPOLLED };
}

export function hostOf(url: string): string {
  return new URL(url).host;
}

/** When a subscriber with these `pollMinutes` wants the next poll. */
export function plannedFor(minutes: number | null | undefined, row: Pick<PollRow, 'state' | 'pushedUntil'>): number {
  const { fetchedAt, plannedAt, earliestAt = plannedAt, failures } = row.state;
  if (minutes && plannedAt < NEVER) return Math.max(earliestAt, fetchedAt + minutes * MINUTE_MS);
  return failures > 0 ? plannedAt : Math.max(plannedAt, Math.min(fetchedAt + SAFETY_NET_MS, row.pushedUntil ?? 0));
}

/** The soonest that any subscriber wants the next poll, so that nobody's interval delays another's entries. */
export function plannedTime(row: Pick<PollRow, 'watchers' | 'intervals' | 'state' | 'pushedUntil'>): number {
  return row.watchers.reduce((soonest, user) => Math.min(soonest, plannedFor(row.intervals?.[user], row)), NEVER);
}

/** When the scheduler may next make a request for this row. */
export function dueTime(row: PollRow, cooldownMs: number): number {
  const { watchers, pending = [], requestedAt, pausedUntil, state } = row;
  if (watchers.length === 0) return NEVER;
  const { fetchedAt, triedFor } = { ...UNPOLLED, ...state };
  const requested = requestedAt >= fetchedAt + cooldownMs || pending.some(({ source }) => !triedFor.includes(source));
  return Math.max(pausedUntil, requested ? 0 : plannedTime(row));
}

const NO_VALIDATORS = { etag: null, lastModified: null, date: 0 };
/** Has the next document fetched and read, even if it is the same as the last. */
export const UNREAD = { ...NO_VALIDATORS, hash: null };

/** Some servers answer 304 for ever, so once a week a poll goes without validators. */
export function stateAtPollStart(state: PollState, now: number): PollState {
  const weekly = now - state.fullFetchAt >= WEEK_MS && { ...NO_VALIDATORS, fullFetchAt: now };
  const upgraded = state.readerVersion !== READER_VERSION && { ...UNREAD, readerVersion: READER_VERSION };
  return { ...UNPOLLED, ...state, ...weekly, ...upgraded, fetchedAt: now };
}

/** A move that only added TLS is not checked, since that would send the address, and any token in it, in the clear. */
export function isOldAddressDue({ fetchedAt, oldAddressTriedAt }: PollState, from: string, to: string): boolean {
  return fetchedAt - oldAddressTriedAt >= DAY_MS && from.replace(/^http:/, 'https:') !== to;
}

export function conditionalHeaders({ etag, lastModified }: PollState): ResponseHeaders {
  return { 'if-none-match': etag ?? undefined, 'if-modified-since': lastModified ?? undefined };
}

/** The answer's `Date`, but never later than now, so that a clock that runs ahead cannot make later answers look old. */
export function dateOf(headers: ResponseHeaders, now: number): number | undefined {
  const date = parseDate(headers.date ?? '');
  return date === null ? undefined : Math.min(date, now - (now % 1000));
}

/** A 304 may leave a validator out and mean the old one. A whole document that does so has none. */
export function withValidators(state: PollState, status: number, headers: ResponseHeaders): PollState {
  const kept = status === 304 ? state : UNPOLLED;
  return { ...state, etag: headers.etag || kept.etag, lastModified: headers['last-modified'] || kept.lastModified };
}

/** Counts from the poll's start, so that a clock that jumps during the poll cannot postpone the next. */
export function withNextPollTime(state: PollState, headers: ResponseHeaders, random: number): PollState {
  const { ttlMinutes, failures, changedAt, fetchedAt: now } = state;
  const timing = { now, random, headers, ttlMinutes, failures, lastChangeAt: changedAt || now };
  return { ...state, plannedAt: nextPollAt(timing), earliestAt: earliestPollAt(timing) };
}
