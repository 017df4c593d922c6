import type { Position } from '../../event-log/event-log.js';
import { WakeSignal } from '../../concurrency/wake-signal.js';
import { PositionWaiter } from '../../concurrency/position-waiter.js';
import type { Checkpoint, Generation } from './checkpoints.js';
import type { Consumer } from './consumer.js';

const RECENT_WAIT_MS = 10_000;

/** What this process knows of one consumer, wherever that runs. */
export class ConsumerProgress {
  readonly types: ReadonlySet<string>;
  /** How far the live generation has got. */
  readonly applied = new PositionWaiter();
  /** Rung when a query starts to wait, so that a batch stops gathering. */
  readonly demand = new WakeSignal();
  queryWaitedAt = 0;
  generation = 0;
  /** The row as last read, and when. */
  checkpoint?: Checkpoint;
  readAt = 0;
  leading = false;

  /** `wanted` is a position after which the tail has seen no event for this consumer. */
  constructor(
    readonly consumer: Consumer,
    public wanted: Position,
  ) {
    this.types = new Set(consumer.types);
  }

  /** Whether a query had to wait for it lately, so that more are likely to. */
  get hasWaitingQueries(): boolean {
    return Date.now() < this.queryWaitedAt + RECENT_WAIT_MS;
  }

  advance({ generation, version, position }: Generation): void {
    if (generation < this.generation) return;
    const floor = generation === this.generation ? this.applied.value : 0;
    this.generation = generation;
    this.applied.set(version === this.consumer.version ? Math.max(floor, position) : 0);
  }

  /** The checkpoint is gone, and the read model with it. */
  reset(): void {
    this.generation = 0;
    this.checkpoint = undefined;
    this.applied.set(0);
  }
}
