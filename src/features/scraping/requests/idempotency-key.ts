import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { KEY_REUSED } from '../tasks/task.decisions.js';
import type { IdempotencyKeyClaimed } from '../tasks/task.events.js';

const KEPT_MS = 24 * 3600 * 1000;

export interface KeyClaim {
  tasks: string[];
  until: number;
}

export const keyAggregate: Aggregate<KeyClaim, IdempotencyKeyClaimed> = {
  initial: () => ({ tasks: [], until: 0 }),
  evolve: (_, { data, at }) => ({ tasks: data.tasks, until: Date.parse(at) + KEPT_MS }),
};

export function isClaimed({ until }: KeyClaim, now: number): boolean {
  return now < until;
}

/** The key takes these ids, unless it still stands for others. The tasks themselves tell whether the request is the same. */
export function claimKey(claim: KeyClaim, tasks: string[], now: number): IdempotencyKeyClaimed[] {
  if (!isClaimed(claim, now)) return [{ type: 'IdempotencyKeyClaimed', data: { tasks } }];
  if (claim.tasks.length !== tasks.length) throw new Unprocessable(KEY_REUSED);
  // A claim dated in the future came from a wrong clock. Making it again lets it expire a day from now.
  const misdated = claim.until > now + KEPT_MS + CLOCK_SKEW_MS;
  return misdated ? [{ type: 'IdempotencyKeyClaimed', data: { tasks: claim.tasks } }] : [];
}
