// One feed's subscription at one hub, and what is to be done about it next. It is working state like the poll schedule:
// if MongoDB is lost, the next poll makes the same subscription again.
import type { Leased } from '../../platform/jobs/leased.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../platform/primitives/durations.js';
import type { Hub } from '../feeds/feed/feed.contract.js';

export type Mode = 'subscribe' | 'unsubscribe';

/** What Feedlog asks a hub for, and what it assumes if the hub names none. */
export const LEASE_SECONDS = 10 * 24 * 3600;
const MAX_LEASE_MS = 30 * DAY_MS;
const RENEW_AT = 0.8;
/** How long each request in a row waits for the hub's verification before the next. The last repeats. */
const RETRY_DELAYS_MS = [MINUTE_MS, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, DAY_MS];

/** Its `group` is the hub's host. Times are epoch milliseconds. */
export interface HubSubscription extends Leased {
  _id: string;
  feed: number;
  hub: Hub;
  /** False once the feed has no subscriber, or names another hub. */
  wanted: boolean;
  /** The request that the hub has yet to verify. */
  pending: Mode | null;
  /** Requests since the last verification. */
  attempts: number;
  nextRequestAt: number;
  /** When the hub's lease ends, or 0 if it has given none. */
  expiresAt: number;
}

export type Progress = Pick<HubSubscription, 'pending' | 'attempts' | 'nextRequestAt' | 'expiresAt'>;

/** Unsubscribing is tried once, since the lease ends by itself and a delivery is answered with 410. */
export function nextStep(subscription: Progress & { wanted: boolean }, now: number): Mode | 'wait' | 'delete' {
  const { wanted, pending, nextRequestAt, expiresAt } = subscription;
  // A time beyond any that this file sets came from a clock that ran ahead.
  if (nextRequestAt > now && nextRequestAt <= now + MAX_LEASE_MS) return 'wait';
  if (wanted) return 'subscribe';
  return pending === 'unsubscribe' || expiresAt <= now ? 'delete' : 'unsubscribe';
}

export function requested({ attempts }: Progress, mode: Mode, now: number): Omit<Progress, 'expiresAt'> {
  return { pending: mode, attempts: attempts + 1, nextRequestAt: now + (RETRY_DELAYS_MS[attempts] ?? DAY_MS) };
}

/** `minGapMs` keeps a hub that gives very short leases from having Feedlog renew without pause. */
export function verified(leaseSeconds: number, minGapMs: number, now: number): Progress {
  const leaseMs = Math.min(leaseSeconds * 1000, MAX_LEASE_MS);
  const nextRequestAt = now + Math.max(leaseMs * RENEW_AT, minGapMs);
  return { pending: null, attempts: 0, nextRequestAt, expiresAt: now + leaseMs };
}

export function denied(now: number): Progress {
  return { pending: null, attempts: RETRY_DELAYS_MS.length, nextRequestAt: now + DAY_MS, expiresAt: 0 };
}
