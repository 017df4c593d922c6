import { parseDate } from '../dates/dates.js';

/** By lower-case name. */
type Headers = Record<string, string | undefined>;

/** A mistyped date must not end requests to a host for good. */
export const MAX_RETRY_AFTER_MS = 7 * 24 * 3600 * 1000;

/** The wait that a response's `Retry-After` asks for, in seconds or as a date. Undefined if it is absent or unreadable. */
export function retryAfterMs(headers: Headers, now = Date.now()): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  const wait = /^\d+(?:\.\d+)?$/.test(value) ? Number(value) * 1000 : timeUntil(value, headers, now);
  return wait === undefined ? undefined : Math.ceil(Math.min(Math.max(wait, 0), MAX_RETRY_AFTER_MS));
}

/** The time until a date in a response, on the server's own clock if it sent a `Date`, since ours may differ. */
export function timeUntil(date: string | undefined, headers: Headers, now: number): number | undefined {
  const then = date ? parseDate(date) : null;
  return then === null ? undefined : then - (parseDate(headers.date ?? '') ?? now);
}

/** Whether the same request may get a better response later. */
export function isRetryableStatus(status: number): boolean {
  return status === 408 || status === 425 || status === 429 || (status >= 500 && status !== 501 && status !== 505);
}
