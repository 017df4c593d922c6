// When a subscription's entries reached its user. Resuming a source starts it again, but only for the entries that this adds.
import type { Position } from '../../../platform/event-log/event-log.js';
import { subtract } from '../../../platform/primitives/ranges.js';
import type { Subscription } from '../reader/subscription.js';

/** Past this, the entries of the oldest start count as those of the next. */
const MAX_EARLIER_STARTS = 16;

export interface Start {
  /** Where in the log the source was added, started if it was pending, or resumed. */
  addedAt: Position;
  /** When, in milliseconds. */
  addedTime: number;
}

/** The latest start, with those before it if the source has been resumed. */
export interface Starts extends Start {
  /** Oldest first. Each brought the entries up to `lastSeq` that none before it did. */
  earlierStarts?: (Start & { lastSeq: number })[];
}

type Shown = Pick<Subscription, 'source' | 'visible'>;

/** The starts of a subscription that `latest` has changed from `before` to `after`. */
export function withStart(before: (Starts & Shown) | undefined, after: Shown, latest: Start): Starts {
  const lastShown = before?.source === after.source ? before.visible.at(-1)?.[1] : undefined;
  if (!before || lastShown === undefined) return latest;
  const firstAdded = subtract(after.visible, before.visible)[0]?.[0] ?? Infinity;
  const { addedAt, addedTime, earlierStarts = [] } = before;
  const starts = [...earlierStarts, { addedAt, addedTime, lastSeq: lastShown }]
    .map((start) => ({ ...start, lastSeq: Math.min(start.lastSeq, firstAdded - 1) }))
    .filter(({ lastSeq }, index, all) => lastSeq > (all[index - 1]?.lastSeq ?? 0));
  return { ...latest, earlierStarts: starts.slice(-MAX_EARLIER_STARTS) };
}

/** Only the starts, out of a document that has them. */
export function startsOf({ addedAt, addedTime, earlierStarts }: Starts): Starts {
  return { addedAt, addedTime, ...(earlierStarts && { earlierStarts }) };
}

/** The start that brought an entry. */
export function startOf(starts: Starts, seq: number): Start {
  return starts.earlierStarts?.find(({ lastSeq }) => seq <= lastSeq) ?? starts;
}

/** The last sequence that the starts up to a position of the log could bring. */
export function lastSeqStartedBy({ addedAt, earlierStarts }: Starts, position: Position): number {
  return addedAt <= position ? Infinity : (earlierStarts?.findLast((start) => start.addedAt <= position)?.lastSeq ?? 0);
}
