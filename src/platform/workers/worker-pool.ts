import { availableParallelism } from 'node:os';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { CapacityLimiter } from '../concurrency/capacity-limiter.js';
import { KeyedLimiter } from '../concurrency/keyed-limiter.js';
import { softLimit } from '../concurrency/soft-limit.js';
import { Threads } from './threads.js';

/** One core is left to the event loop and the databases. Each thread also costs memory, and compiles its code anew. */
export const THREADS = Math.min(4, Math.max(1, availableParallelism() - 1));
/** A task that runs this long lets the next begin on a spare thread. */
const SLOW_MS = 1000;
const THREADS_FOR_OWNER = Math.max(2, THREADS);
const MOST_THREADS = 2 * THREADS_FOR_OWNER;
const MIB = 1024 * 1024;
const SMALL_BYTES = MIB / 2;

interface Call {
  file: URL;
  name: string;
  seconds: number;
  /** Whose work it is, by default its kind's. One owner gets half of the threads, spare ones included. */
  owner?: string;
  /** The size of an input whose number nothing else keeps small. A large one is refused while too many are waiting. */
  bytes?: number;
  /** Takes an owner's task out of their line, if it has not left it yet. */
  signal?: AbortSignal;
}

/** A task ran out of time or memory, and its thread was ended. The same input would do so again. */
export class TaskTooCostly extends Error {}

/** Runs the CPU-heavy work, such as parsing and extraction, off the event loop. */
@Injectable()
export class WorkerPool implements OnApplicationShutdown {
  private readonly pool = new Threads({
    minThreads: 0,
    // Requests come first when the cores are full. Elsewhere this would slow the whole process, not the thread.
    niceIncrement: process.platform === 'linux' ? 6 : 0,
    maxThreads: MOST_THREADS,
    idleTimeout: 10_000,
    resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 24 },
  });
  /** Tasks queue here, so that their time limit counts from when they get a thread. */
  private readonly thread = pLimit(MOST_THREADS);
  private readonly turn = softLimit(THREADS, SLOW_MS);
  private readonly owners = new KeyedLimiter(THREADS_FOR_OWNER);
  private readonly inputs = new CapacityLimiter({
    what: 'readings of large documents',
    total: 512 * MIB,
    each: 256 * MIB,
  });

  /** Calls the export `name` of the module at `file`. Import that function as a type only, to keep it off this thread. */
  async run<Task extends (input: never) => unknown>(
    call: Call,
    input: Parameters<Task>[0],
  ): Promise<Awaited<ReturnType<Task>>> {
    const { owner = call.name, bytes = 0, signal } = call;
    const release = bytes > SMALL_BYTES ? this.inputs.take(owner, bytes) : undefined;
    const queue = (): Promise<unknown> => this.thread(() => this.turn(() => this.execute(call, input)));
    return (await this.owners.run(owner, queue, signal).finally(release)) as Awaited<ReturnType<Task>>;
  }

  private async execute({ file, name, seconds }: Call, input: unknown): Promise<unknown> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), seconds * 1000);
    try {
      return await this.pool.run(input, { filename: file.href, name, signal: deadline.signal });
    } catch (error) {
      if (deadline.signal.aborted) throw new TaskTooCostly(`Reading it took more than ${seconds} seconds.`);
      if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') {
        throw new TaskTooCostly('Reading it took more than 1 GB of memory.');
      }
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.pool.destroy();
  }
}
