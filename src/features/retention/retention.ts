// When retention runs, and how far back it keeps entries.
import { DAY_MS } from '../../platform/primitives/durations.js';
import type { Aggregate } from '../../platform/event-log/aggregates/aggregate.js';
import type { RetentionEvent, RetentionStarted } from './retention.events.js';

const MIN_INTERVAL_MS = 1000;

interface UnfinishedRun {
  discoveredBefore: string;
  startedAt: number;
  isScheduled: boolean;
}

export interface Retention {
  /** The time that retention has reached, and what the system's clock said then. */
  clock: { time: number; systemTime: number } | null;
  /** The run that is under way, or was cut short. An operator's run stays here until one that goes as far has finished. */
  unfinished: UnfinishedRun | null;
  /** The ends of the latest two runs, oldest first. */
  finished: { revision: number; time: number }[];
}

export const retentionAggregate: Aggregate<Retention, RetentionEvent> = {
  initial: () => ({ clock: null, unfinished: null, finished: [] }),
  evolve(state, { type, data, at, revision, actor }) {
    const time = Date.parse(at);
    const { discoveredBefore } = data;
    const { unfinished: run } = state;
    const further = run && !run.isScheduled && run.discoveredBefore > discoveredBefore ? run : null;
    if (type === 'RetentionFinished')
      return { ...state, unfinished: further, finished: [...state.finished.slice(-1), { revision, time }] };
    const clock = data.clockTime === null ? state.clock : { time: Date.parse(data.clockTime), systemTime: time };
    return {
      ...state,
      clock,
      unfinished: further ?? { discoveredBefore, startedAt: time, isScheduled: actor === null },
    };
  },
  snapshotVersion: 2,
};

/** Daily, or more often for a retention of under four days. */
export function intervalOf(days: number): number {
  return Math.max(MIN_INTERVAL_MS, Math.min(DAY_MS, (days * DAY_MS) / 4));
}

/**
 * Each run moves retention's own clock by at most two intervals. So a system clock that jumps years ahead costs a day or
 * two of entries, and after a real pause the runs catch up by themselves.
 */
export function startIfDue({ clock }: Retention, days: number, now: number): RetentionStarted[] {
  const interval = intervalOf(days);
  if (clock && Math.abs(now - clock.systemTime) < interval) return [];
  const time = Math.min(now, (clock?.time ?? now) + 2 * interval);
  return [started(time - days * DAY_MS, Math.max(time, clock?.time ?? time))];
}

/** The operator's run trusts the system's clock. If it goes as far as the scheduled ones, they trust that time too. */
export function startNow(days: number, scheduledDays: number | undefined, now: number): RetentionStarted {
  return started(now - days * DAY_MS, scheduledDays !== undefined && days <= scheduledDays ? now : null);
}

/**
 * How far an unfinished run may go now, or undefined if it must not go on. The operator may have stopped a scheduled run
 * in order to correct `RETENTION_DAYS`.
 */
export function limitOf(run: UnfinishedRun, scheduledDays: number | undefined, now: number): string | undefined {
  if (!run.isScheduled) return run.discoveredBefore;
  if (scheduledDays === undefined) return undefined;
  return new Date(Math.min(Date.parse(run.discoveredBefore), now - scheduledDays * DAY_MS)).toISOString();
}

function started(before: number, clockTime: number | null): RetentionStarted {
  return {
    type: 'RetentionStarted',
    data: {
      discoveredBefore: new Date(before).toISOString(),
      clockTime: clockTime === null ? null : new Date(clockTime).toISOString(),
    },
  };
}
