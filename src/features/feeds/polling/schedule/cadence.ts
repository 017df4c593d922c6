import { retryAfterMs, timeUntil } from '../../../../platform/outbound/retry-after.js';

/** By lower-case name. */
type Headers = Record<string, string | undefined>;

export interface PollTiming {
  now: number;
  /** From 0 up to 1. */
  random: number;
  /** Those of the answer just received, a 304 or an error too. */
  headers: Headers;
  ttlMinutes: number | null;
  lastChangeAt: number;
  /** Failed polls in a row, this one included. */
  failures: number;
}

const SECOND = 1_000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const JITTER = 0.1;
/** A feed is polled an hour less often for each two days that it has been quiet. */
const QUIET_RATIO = 48;
const MAX_QUIET_WAIT = 12 * HOUR;

/** When to poll next, in epoch milliseconds: after an hour at the soonest, and a day at the latest unless told to wait. */
export function nextPollAt(timing: PollTiming): number {
  const quiet = Math.min((timing.now - timing.lastChangeAt) / QUIET_RATIO, MAX_QUIET_WAIT);
  return pollAfter(Math.max(HOUR, quiet), timing);
}

/** The soonest that the publisher and the back-off allow a poll, however short an interval a subscriber chooses. */
export function earliestPollAt(timing: PollTiming): number {
  return pollAfter(0, timing);
}

function pollAfter(wanted: number, { now, random, headers, ttlMinutes, failures }: PollTiming): number {
  const backOff = failures > 0 ? HOUR * 2 ** (failures - 1) : 0;
  const wait = Math.max(wanted, backOff, freshFor(headers, now), (ttlMinutes ?? 0) * MINUTE);
  const usual = now + Math.min(wait * (1 + JITTER * random), DAY);
  return Math.ceil(Math.max(usual, now + (retryAfterMs(headers, now) ?? 0)));
}

/** How much longer the answer stays fresh, by the rules of RFC 9111. */
function freshFor(headers: Headers, now: number): number {
  const control = headers['cache-control'] ?? '';
  const maxAge = /(?:^|[\s,;])max-age\s*=\s*"?(\d+)/i.exec(control)?.[1];
  if (/(?:^|[\s,])no-(?:cache|store)\s*(?:,|$)/i.test(control)) return 0;
  const lifetime = maxAge === undefined ? timeUntil(headers.expires, headers, now) : Number(maxAge) * SECOND;
  return (lifetime ?? 0) - Number(/^\d{1,10}$/.exec(headers.age ?? '')?.[0] ?? 0) * SECOND;
}
