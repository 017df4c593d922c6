import { logger } from '../../telemetry/logger.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import type { LogTail } from '../../event-log/log-tail.js';
import { LogSubscription } from '../../event-log/log-subscription.js';
import { WakeSignal, pause } from '../../concurrency/wake-signal.js';
import { isOutage } from '../../mongo/mongo.js';
import { isRecent } from '../../primitives/recent.js';
import { checkpointId, type Checkpoints, type Generation, type Slot } from './checkpoints.js';
import { SharedCatchUpReader, type Cursor } from './shared-catch-up-reader.js';
import { batchDelay } from './batch-delay.js';
import { type Apply, applyPage, EventFailed } from './apply-page.js';
import type { ConsumerProgress } from './consumer-progress.js';

/** How often a rebuild that has caught up tries to take the live generation's place. */
const PROMOTE_RETRY_MS = 100;
/** How often a consumer with nothing to do moves its checkpoint past the events that it ignores. */
const IDLE_MS = 5000;
/** While nobody waits for it, a saga saves its checkpoint at most this often. A crash repeats what came since. */
const SAGA_SAVE_MS = 100;
const OUTAGE_RETRY_MS = 500;
/** The wait before a failed event is tried again doubles from the first of these to the second. */
const FIRST_STUCK_RETRY_MS = 1000;
const LAST_STUCK_RETRY_MS = 60_000;

export interface RunnerServices {
  store: EventStore;
  tail: LogTail;
  checkpoints: Checkpoints;
}

/** Feeds one generation of one consumer, for as long as this process leads it. */
export class ConsumerRunner {
  readonly ended: Promise<void>;
  private readonly stopping = new AbortController();
  private readonly arrivals = new WakeSignal();
  private stuckRetryMs = FIRST_STUCK_RETRY_MS;
  private savedAt = 0;
  private isSaved = true;

  constructor(
    private readonly services: RunnerServices,
    private readonly progress: ConsumerProgress,
    private readonly slot: Slot,
    private state: Generation,
  ) {
    this.ended = this.run(this.stopping.signal);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.ended;
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { store, tail } = this.services;
    const { consumer, types } = this.progress;
    while (!signal.aborted) {
      const subscription = new LogSubscription(tail, store, types, () => this.arrivals.wake());
      // Sagas catch up on their own: one that waits for a projection would stall a reader shared with it.
      const behind = consumer.role === 'projection' && this.state.position < tail.position;
      const cursor = behind ? SharedCatchUpReader.join(store, types, this.state.position, tail.position) : undefined;
      try {
        return await this.follow(subscription, cursor, signal).finally(() => {
          subscription.close();
          cursor?.leave();
        });
      } catch (err) {
        const outage = isOutage(err);
        logger[outage ? 'debug' : 'error']({ err, consumer: consumer.name }, 'A consumer of the log is stuck');
        await pause(outage ? OUTAGE_RETRY_MS : this.stuckRetryMs, signal);
        if (!outage) this.stuckRetryMs = Math.min(2 * this.stuckRetryMs, LAST_STUCK_RETRY_MS);
      }
    }
  }

  private async follow(subscription: LogSubscription, cursor: Cursor | undefined, signal: AbortSignal): Promise<void> {
    const { consumer, applied } = this.progress;
    const { generation, version, position: checkpoint } = this.state;
    this.state = { ...this.state, position: await consumer.open(generation, checkpoint) };
    if (this.state.position !== checkpoint) cursor?.leave();
    if (this.slot === 'live' && generation >= this.progress.generation) {
      this.progress.advance(this.state);
      applied.set(this.state.position);
    }
    while (!signal.aborted) {
      const { position } = this.state;
      if (this.slot === 'next') {
        const almostCaughtUp = !subscription.hasBatchAfter(position);
        if (almostCaughtUp && (await this.services.checkpoints.promote(checkpointId(consumer), this.state)))
          return this.progress.advance(this.state);
        if (position >= this.services.tail.position) await this.arrivals.wait(PROMOTE_RETRY_MS, signal);
      } else if (!subscription.hasAfter(position)) {
        await this.arrivals.wait(this.isSaved ? IDLE_MS : SAGA_SAVE_MS, signal);
        if (subscription.hasAfter(position)) continue;
      } else {
        await batchDelay(this.progress, subscription, position, { alone: this.services.checkpoints.alone, signal });
      }
      const page = (await cursor?.next()) ?? (await subscription.next(position));
      if (page.position === position && this.isSaved) continue;
      if (signal.aborted || !this.services.checkpoints.leased) return;
      await this.apply(page);
      const state = { generation, version, position: page.position };
      // Nobody else writes to a node's own copy, so its queries need not wait for the checkpoint.
      if (consumer.localCopyId && this.slot === 'live') this.progress.advance(state);
      const maySaveLater = consumer.role === 'saga' && !applied.awaited && isRecent(this.savedAt, SAGA_SAVE_MS);
      if (maySaveLater) [this.state, this.isSaved] = [state, false];
      else if (!(await this.save(state))) return;
    }
  }

  private async apply(page: EventPage): Promise<void> {
    const { consumer } = this.progress;
    const apply: Apply = (events, position) => consumer.apply(events, this.state.generation, position);
    try {
      await applyPage({ store: this.services.store, consumer: consumer.name, apply }, this.state.position, page);
    } catch (error) {
      if (error instanceof EventFailed) {
        const { id: event, type, stream, revision } = error.event;
        const since = this.state.stuck?.event === event ? this.state.stuck.since : new Date().toISOString();
        const stuck = { event, type, stream, revision, error: error.message, since };
        await this.save({ ...this.state, position: error.reached, stuck });
      }
      throw error;
    }
    this.stuckRetryMs = FIRST_STUCK_RETRY_MS;
  }

  private async save(state: Generation): Promise<boolean> {
    const saved = await this.services.checkpoints.save(checkpointId(this.progress.consumer), this.slot, state);
    [this.state, this.isSaved, this.savedAt] = [state, true, Date.now()];
    if (saved && this.slot === 'live') this.progress.advance(state);
    return saved;
  }
}
