import { Injectable } from '@nestjs/common';
import type { Position } from '../event-log/event-log.js';
import { LogTail } from '../event-log/log-tail.js';
import { softLimit } from '../concurrency/soft-limit.js';
import { THREADS } from '../workers/worker-pool.js';
import type { ConsumerProgress } from './runner/consumer-progress.js';
import { MAX_WAIT_MS, Projector } from './runner/projector.js';

/** Enough to keep the worker threads and the log busy. */
const STEPS_AT_ONCE = THREADS + 3;
/** A step that takes longer than this no longer counts towards the limit. */
const SLOW_MS = 250;
/** How many steps may be ahead of the projections, which lets them work in batches. */
const STEPS_AHEAD = 32;

/**
 * Throttles background work that writes many events, so that it waits here and not in front of users' requests. While queries
 * are waiting for a projection that it feeds, it takes one step at a time, each once that projection has applied the previous one.
 */
@Injectable()
export class IngestThrottle {
  private readonly concurrently = softLimit(STEPS_AT_ONCE, SLOW_MS);
  private readonly oneAtATime = softLimit(1, SLOW_MS);
  /** The log's position at the start of each recent step. */
  private readonly steps: Position[] = [];

  constructor(
    private readonly projector: Projector,
    private readonly tail: LogTail,
  ) {}

  step<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const step = async (): Promise<Result> => {
      if (!signal.aborted) await this.waitForProjections();
      signal.throwIfAborted();
      return work();
    };
    return this.concurrently(() =>
      this.projections.some((each) => this.isDelayingQueries(each)) ? this.oneAtATime(step) : step(),
    );
  }

  private get projections(): ConsumerProgress[] {
    return this.projector.all.filter(({ consumer }) => consumer.role === 'projection');
  }

  private isDelayingQueries({ hasWaitingQueries, wanted }: ConsumerProgress): boolean {
    return hasWaitingQueries && wanted > (this.steps.at(-STEPS_AT_ONCE) ?? Infinity);
  }

  private async waitForProjections(): Promise<void> {
    const earlier = (this.steps.push(this.tail.position) > STEPS_AHEAD && this.steps.shift()) || 0;
    await Promise.all(
      this.projections.map((each) =>
        this.projector.reached(
          each,
          each.hasWaitingQueries ? each.wanted : Math.min(earlier, each.wanted),
          MAX_WAIT_MS,
        ),
      ),
    );
  }
}
