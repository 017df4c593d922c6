import { availableParallelism } from 'node:os';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { CapacityLimiter } from '../concurrency/capacity-limiter.js';
import { KeyedLimiter } from '../concurrency/keyed-limiter.js';
import { softLimit } from '../concurrency/soft-limit.js';
import { IDLE_MS, Threads } from './threads.js';

/** One core is left to the event loop and the databases. Each thread also costs memory, and compiles its code anew. */
export const THREADS = Math.min(4, Math.max(1, availableParallelism() - 1));
/**
 * A task that runs this long lets the next begin on a spare thread. It must be more than a new thread takes to load its
 * code, or each new thread would start another.
 */
const SLOW_MS = 1000;
/** What one user, and one host, may have at once: half of the threads, spare ones included. */
const THREADS_PER_SHARE = Math.max(2, THREADS);
const MAX_THREADS = 2 * THREADS_PER_SHARE;
const MIB = 1024 * 1024;
const SMALL_BYTES = MIB / 2;
/** Reading and storing an input takes up to 15 times its size in memory. */
const VERY_LARGE_BYTES = 8 * MIB;
/** After this long, as when a database is down, the next turn begins anyway. */
const TURN_MS = 30_000;

/** What decides when a task may run. */
export interface Share {
  /** Who asked for the work: usually a user's id. */
  owner: string;
  /** Where the input came from. A host has a share too, so that it cannot fill the pool through its many readers. */
  host?: string;
  /** The size of the input, if nothing else limits how many can wait. A large one is refused while too many do. */
  bytes?: number;
  /** Cancels the task while it waits for its owner's or its host's share. */
  signal?: AbortSignal;
}

interface Call extends Share {
  file: URL;
  name: string;
  seconds: number;
}

/** A task ran out of time or memory, and its thread was ended. The same input would do so again. */
export class TaskTooCostly extends Error {}

/** Runs the CPU-heavy work, such as parsing and extraction, off the event loop. */
@Injectable()
export class WorkerPool implements OnApplicationShutdown {
  private readonly pool = newThreads(MAX_THREADS);
  private readonly ownThreads = new Set<Threads>();
  /** Tasks queue here, so that their time limit counts from when they get a thread. */
  private readonly threadLimit = pLimit(MAX_THREADS);
  private readonly coreLimit = softLimit(THREADS, SLOW_MS);
  private readonly owners = new KeyedLimiter(THREADS_PER_SHARE);
  private readonly hosts = new KeyedLimiter(THREADS_PER_SHARE);
  private readonly turns = softLimit(1, TURN_MS);
  /** An owner has one place in the queue for a turn, so nobody waits for all the inputs of another. */
  private readonly turnOwners = new KeyedLimiter(1);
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
    const start = (): Promise<unknown> =>
      bytes > VERY_LARGE_BYTES ? this.inOwnThread(call, input) : execute(this.pool, call, input);
    const inThread = (): Promise<unknown> => this.threadLimit(() => this.coreLimit(start));
    const inHostShare = (): Promise<unknown> => (host ? this.hosts.run(host, inThread, signal) : inThread());
    return (await this.owners.run(owner, inHostShare, signal).finally(release)) as Awaited<ReturnType<Task>>;
  }

  /** For work that has an input read and then stores the result. With very large inputs, only one runs at a time. */
  async inTurn<Result>({ owner, bytes = 0, signal }: Share, work: () => Promise<Result>): Promise<Result> {
    if (bytes <= VERY_LARGE_BYTES) return work();
    const release = this.largeInputs.take(owner, bytes);
    const begin = async (): Promise<Result> => {
      // From here on `run` counts the input.
      release();
      signal?.throwIfAborted();
      return work();
    };
    return this.turnOwners.run(owner, () => this.turns(begin), signal).finally(release);
  }

  /** Chooses the owner for work that several want, so that none of them waits behind another's tasks. */
  leastBusy(owners: string[]): string | undefined {
    return owners.reduce<string | undefined>(
      (best, owner) => (best !== undefined && this.owners.load(best) <= this.owners.load(owner) ? best : owner),
      undefined,
    );
  }

  /** An idle thread does not collect its garbage, so a very large input gets a thread that ends with its task. */
  private async inOwnThread(call: Call, input: unknown): Promise<unknown> {
    const thread = newThreads(1);
    this.ownThreads.add(thread);
    try {
      return await execute(thread, call, input);
    } finally {
      this.ownThreads.delete(thread);
      await thread.destroy();
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.pool, ...this.ownThreads].map((threads) => threads.destroy()));
  }
}

function newThreads(maxThreads: number): Threads {
  return new Threads({
    minThreads: 0,
    // A lower priority lets requests go first when the cores are busy. Only on Linux does it apply to a single thread.
    niceIncrement: process.platform === 'linux' ? 6 : 0,
    maxThreads,
    idleTimeout: IDLE_MS,
    resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 24 },
  });
}

async function execute(threads: Threads, { file, name, seconds }: Call, input: unknown): Promise<unknown> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  try {
    return await threads.run(input, { filename: file.href, name, signal: deadline.signal });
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
