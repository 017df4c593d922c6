import type { Position } from '../../event-log/event-log.js';
import type { LogSubscription } from '../../event-log/log-subscription.js';
import type { ConsumerProgress } from './consumer-progress.js';

/** A batch is complete when no event has come for this long. */
const QUIET_MS = 50;
/** A leader cannot see the waiting queries of other processes, so with several processes the delay is short. */
const LONGEST_MS = { alone: 1000, shared: 100 };

/** Waits for more events while no query needs them, since a round trip to MongoDB costs as much as ten documents. */
export async function batchDelay(
  progress: ConsumerProgress,
  subscription: LogSubscription,
  after: Position,
  { alone, signal }: { alone: boolean; signal: AbortSignal },
): Promise<void> {
  const { consumer, applied, demand } = progress;
  if (!consumer.delaysBatches || progress.hasWaitingQueries) return;
  const until = performance.now() + LONGEST_MS[alone ? 'alone' : 'shared'];
  for (let wanted; wanted !== progress.wanted && performance.now() < until;) {
    if (applied.awaited || subscription.hasBatchAfter(after)) return;
    wanted = progress.wanted;
    await demand.wait(QUIET_MS, signal);
  }
}
