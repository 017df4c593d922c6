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
const SLOW_MS = 250;
/** What one user, and one host, may have at once: half of the threads, spare ones included. */
const THREADS_PER_SHARE = Math.max(2, THREADS);
const MAX_THREADS = 2 * THREADS_PER_SHARE;
const MIB = 1024 * 1024;
const SMALL_BYTES = MIB / 2;

interface Call {
  file: URL;
  name: string;
  seconds: number;
  /** Who asked for the work: usually a user's id. */
  owner: string;
  /** Where the input came from. A host has a share too, so that it cannot fill the pool through its many readers. */
  host?: string;
  /** The size of the input, if nothing else limits how many can wait. A large one is refused while too many do. */
  bytes?: number;
  /** Cancels the task while it waits for its owner's or its host's share. */
  signal?: AbortSignal;
}

/** A task ran out of time or memory, and its thread was ended. The same input would do so again. */
export class TaskTooCostly extends Error {}

/** Runs the CPU-heavy work, such as parsing and extraction, off the event loop. */
@Injectable()
export class WorkerPool implements OnApplicationShutdown {
  private readonly pool = new Threads({
    minThreads: 0,
    // A lower priority lets requests go first when the cores are busy. Only on Linux does it apply to a single thread.
    niceIncrement: process.platform === 'linux' ? 6 : 0,
    maxThreads: MAX_THREADS,
    idleTimeout: 10_000,
    resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 24 },
  });
  /** Tasks queue here, so that their time limit counts from when they get a thread. */
  private readonly threadLimit = pLimit(MAX_THREADS);
  private readonly coreLimit = softLimit(THREADS, SLOW_MS);
  private readonly owners = new KeyedLimiter(THREADS_PER_SHARE);
  private readonly hosts = new KeyedLimiter(THREADS_PER_SHARE);
  private readonly largeInputs = new CapacityLimiter({
    what: 'large documents',
    total: 512 * MIB,
    each: 256 * MIB,
  });

  /** Calls the export `name` of the module at `file`. Import that function as a type only, to keep it off this thread. */
  async run<Task extends (input: never) => unknown>(
    call: Call,
    input: Parameters<Task>[0],
  ): Promise<Awaited<ReturnType<Task>>> {
    const { owner, host, bytes = 0, signal } = call;
    const release = bytes > SMALL_BYTES ? this.largeInputs.take(owner, bytes) : undefined;
    const inThread = (): Promise<unknown> => this.threadLimit(() => this.coreLimit(() => this.execute(call, input)));
    const inHostShare = (): Promise<unknown> => (host ? this.hosts.run(host, inThread, signal) : inThread());
    return (await this.owners.run(owner, inHostShare, signal).finally(release)) as Awaited<ReturnType<Task>>;
  }

  /** Chooses the owner for work that several want, so that none of them waits behind another's tasks. */
  leastBusy(owners: string[]): string | undefined {
    return owners.reduce<string | undefined>(
      (best, owner) => (best !== undefined && this.owners.load(best) <= this.owners.load(owner) ? best : owner),
      undefined,
    );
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
