import type { Position } from '../../event-log/event-log.js';
import type { LogSubscription } from '../../event-log/log-subscription.js';
import type { ConsumerProgress } from './consumer-progress.js';

/** A batch is complete when no event has come for this long. */
const QUIET_MS = 50;
/** The queries of other processes cannot say that they wait, so there a batch gathers only briefly. */
const LONGEST_MS = { alone: 1000, shared: 100 };

/** Lets a batch gather while no query needs it, since a round trip to MongoDB costs as much as ten documents. */
export async function batchDelay(
  progress: ConsumerProgress,
  subscription: LogSubscription,
  after: Position,
  { alone, signal }: { alone: boolean; signal: AbortSignal },
): Promise<void> {
  const { consumer, applied, demand } = progress;
  if (!consumer.gathers || progress.hasWaitingQueries) return;
  const until = Date.now() + LONGEST_MS[alone ? 'alone' : 'shared'];
  for (let wanted; wanted !== progress.wanted && Date.now() < until;) {
    if (applied.awaited || subscription.hasBatchAfter(after)) return;
    wanted = progress.wanted;
    await demand.wait(QUIET_MS, signal);
  }
}
