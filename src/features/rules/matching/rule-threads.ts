import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';

/** How long a user's rules count as slow after their last slow task. */
const SLOW_FOR_MS = 60 * 60_000;
const TASKS_PER_USER = 2;

type Call = Parameters<WorkerPool['run']>[0];

/**
 * Chooses the thread for a user's rules. Users with slow rules take turns on one thread of their own, so that they delay
 * nobody else's feeds, scrapes or rules.
 */
@Injectable()
export class RuleThreads implements OnApplicationShutdown {
  private readonly slowUsers = new LRUCache<string, true>({ max: 10_000, ttl: SLOW_FOR_MS });
  private readonly slowPool = new WorkerPool();
  private readonly slowTurns = pLimit(1);
  /** Tasks wait here, so that those which follow a slow one are not already queued in the shared pool. */
  private readonly users = new KeyedLimiter(TASKS_PER_USER);
  private readonly stopping = new AbortController();

  constructor(private readonly sharedPool: WorkerPool) {}

  /** As `WorkerPool.run`. A task that is too costly is slow, and so is one whose result `isSlow`. */
  run<Task extends (input: never) => unknown>(
    call: Call,
    input: Parameters<Task>[0],
    isSlow: (result: Awaited<ReturnType<Task>>) => boolean,
  ): Promise<Awaited<ReturnType<Task>>> {
    const runIn = async (pool: WorkerPool): Promise<Awaited<ReturnType<Task>>> => {
      this.stopping.signal.throwIfAborted();
      try {
        const result = await pool.run<Task>(call, input);
        if (isSlow(result)) this.slowUsers.set(call.owner, true);
        return result;
      } catch (error) {
        if (error instanceof TaskTooCostly) this.slowUsers.set(call.owner, true);
        throw error;
      }
    };
    return this.users.run(call.owner, () =>
      this.slowUsers.has(call.owner) ? this.slowTurns(() => runIn(this.slowPool)) : runIn(this.sharedPool),
    );
  }

  onApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    return this.slowPool.onApplicationShutdown();
  }
}
