import { Injectable } from '@nestjs/common';
import type { Position } from '../event-log/event-log.js';
import { LogTail } from '../event-log/log-tail.js';
import { softLimit } from '../concurrency/soft-limit.js';
import { THREADS } from '../workers/worker-pool.js';
import type { ConsumerProgress } from './runner/consumer-progress.js';
import { PATIENCE_MS, Projector } from './runner/projector.js';

/** Enough to keep the worker threads and the log busy. */
const STEPS_AT_ONCE = THREADS + 3;
/** A step that takes longer lets the next begin beside it. */
const SLOW_MS = 250;
/** How many steps may be ahead of the projections, which lets them work in batches. */
const STEPS_AHEAD = 32;

/**
 * Paces background work that writes many events, so that it waits here and not in front of users' requests. While queries
 * are waiting for a projection that it feeds, it takes one step at a time, each after that projection has the last.
 */
@Injectable()
export class IngestThrottle {
  private readonly several = softLimit(STEPS_AT_ONCE, SLOW_MS);
  private readonly single = softLimit(1, SLOW_MS);
  /** Where the log stood as each of the latest steps began. */
  private readonly steps: Position[] = [];

  constructor(
    private readonly projector: Projector,
    private readonly tail: LogTail,
  ) {}

  step<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const step = async (): Promise<Result> => {
      if (!signal.aborted) await this.keepUp();
      signal.throwIfAborted();
      return work();
    };
    return this.several(() => (this.projections.some((each) => this.isInTheWay(each)) ? this.single(step) : step()));
  }

  private get projections(): ConsumerProgress[] {
    return this.projector.all.filter(({ consumer }) => consumer.role === 'projection');
  }

  private isInTheWay({ hasWaitingQueries, wanted }: ConsumerProgress): boolean {
    return hasWaitingQueries && wanted > (this.steps.at(-STEPS_AT_ONCE) ?? Infinity);
  }

  private async keepUp(): Promise<void> {
    const earlier = (this.steps.push(this.tail.position) > STEPS_AHEAD && this.steps.shift()) || 0;
    await Promise.all(
      this.projections.map((each) =>
        this.projector.reached(
          each,
          each.hasWaitingQueries ? each.wanted : Math.min(earlier, each.wanted),
          PATIENCE_MS,
        ),
      ),
    );
  }
}
