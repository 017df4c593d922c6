import { availableParallelism } from 'node:os';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { Turns } from '../outbound/turns.js';

const THREADS = Math.min(4, Math.max(2, availableParallelism()));
const MOST_THREADS = 2 * THREADS;
const SLOW_MS = 2000;

interface Call {
  file: URL;
  name: string;
  seconds: number;
  /** Whose work it is. One owner gets half of the threads, and a slow task of theirs lets the next begin on a spare one. */
  owner?: string;
  /** Takes an owner's task out of their line, if it has not left it yet. */
  signal?: AbortSignal;
}

/** A task ran out of time or memory, and its thread was ended. The same input would do so again. */
export class TaskTooCostly extends Error {}

/** Runs the CPU-heavy work, such as parsing and extraction, off the event loop. */
@Injectable()
export class WorkerPool implements OnApplicationShutdown {
  private readonly pool = new Piscina({
    minThreads: 0,
    maxThreads: MOST_THREADS,
    idleTimeout: 30_000,
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  /** Tasks queue here, so that their time limit counts from when they get a thread. */
  private readonly thread = pLimit(MOST_THREADS);
  private readonly turn = pLimit(THREADS);
  private readonly owners = new Turns(THREADS);

  /** Calls the export `name` of the module at `file`. Import that function as a type only, to keep it off this thread. */
  run<Task extends (input: never) => unknown>(
    call: Call,
    input: Parameters<Task>[0],
  ): Promise<Awaited<ReturnType<Task>>> {
    const { owner, signal } = call;
    const queue = (): Promise<unknown> => this.thread(() => this.inTurn(call, input));
    return (owner ? this.owners.run(owner, 0, signal, queue) : queue()) as Promise<Awaited<ReturnType<Task>>>;
  }

  private async inTurn(call: Call, input: unknown): Promise<unknown> {
    const passOn = await new Promise<() => void>((begin) => void this.turn(() => new Promise<void>(begin)));
    const slow = call.owner ? setTimeout(passOn, SLOW_MS) : undefined;
    try {
      return await this.execute(call, input);
    } finally {
      clearTimeout(slow);
      passOn();
    }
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
