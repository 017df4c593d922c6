import { availableParallelism } from 'node:os';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';

const THREADS = Math.min(4, Math.max(2, availableParallelism()));

/** A task ran out of time or memory, and its thread was ended. The same input would do so again. */
export class TaskTooCostly extends Error {}

/** Runs the CPU-heavy work, such as parsing and extraction, off the event loop. */
@Injectable()
export class WorkerPool implements OnApplicationShutdown {
  private readonly pool = new Piscina({
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: 30_000,
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  /** Tasks queue here, so that their time limit counts from when they get a thread. */
  private readonly turn = pLimit(THREADS);

  /** Calls the export `name` of the module at `file`. Import that function as a type only, to keep it off this thread. */
  run<Task extends (input: never) => unknown>(
    { file, name, seconds }: { file: URL; name: string; seconds: number },
    input: Parameters<Task>[0],
  ): Promise<Awaited<ReturnType<Task>>> {
    return this.turn(async (): Promise<Awaited<ReturnType<Task>>> => {
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), seconds * 1000);
      try {
        const result: unknown = await this.pool.run(input, { filename: file.href, name, signal: deadline.signal });
        return result as Awaited<ReturnType<Task>>;
      } catch (error) {
        if (deadline.signal.aborted) throw new TaskTooCostly(`Reading it took more than ${seconds} seconds.`);
        if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') {
          throw new TaskTooCostly('Reading it took more than 1 GB of memory.');
        }
        throw error;
      } finally {
        clearTimeout(timer);
      }
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.pool.destroy();
  }
}
