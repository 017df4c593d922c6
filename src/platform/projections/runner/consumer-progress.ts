import type { Position } from '../../event-log/event-log.js';
import { WakeSignal } from '../../concurrency/wake-signal.js';
import { PositionWaiter } from '../../concurrency/position-waiter.js';
import { isRecent } from '../../primitives/recent.js';
import type { Checkpoint, Generation } from './checkpoints.js';
import type { Consumer } from './consumer.js';

const RECENT_WAIT_MS = 10_000;

/** What this process knows of one consumer, whichever process runs it. */
export class ConsumerProgress {
  readonly types: ReadonlySet<string>;
  /** How far the live generation has got. */
  readonly applied = new PositionWaiter();
  /** Woken when a query starts to wait, which ends the delay of a batch. */
  readonly demand = new WakeSignal();
  queryWaitedAt = 0;
  generation = 0;
  /** The row as last read, and when. */
  checkpoint?: Checkpoint;
  readAt = 0;
  leading = false;

  /** The consumer is up to date at `wanted`: the tail has seen no later event for it. */
  constructor(
    readonly consumer: Consumer,
    public wanted: Position,
  ) {
    this.types = new Set(consumer.types);
  }

  /** Whether a query had to wait for this consumer recently, so that more are likely to. */
  get hasWaitingQueries(): boolean {
    return isRecent(this.queryWaitedAt, RECENT_WAIT_MS);
  }

  /** How much of the log the live generation has applied, as a percentage for people. */
  percentOf(head: Position): string {
    return `${Math.floor((100 * this.applied.value) / Math.max(head, 1))}%`;
  }

  advance({ generation, version, position }: Generation): void {
    if (generation < this.generation) return;
    const floor = generation === this.generation ? this.applied.value : 0;
    this.generation = generation;
    this.applied.set(this.consumer.canRead(version) ? Math.max(floor, position) : 0);
  }

  /** For when MongoDB was wiped, and with it the checkpoint and the read model. */
  reset(): void {
    this.generation = 0;
    this.checkpoint = undefined;
    this.applied.set(0);
  }
}
