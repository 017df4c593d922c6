import { Piscina } from 'piscina';
import { logger } from '../telemetry/logger.js';
import { messageOf, Problem } from '../primitives/problems.js';

/** The input may have caused the crash, so a job counts this as a failed attempt, unlike an outage. */
class ThreadCrashed extends Problem {
  readonly status = 503;
  override readonly retryAfterSeconds = 2;
}

/** How long a thread that can be started again waits for more work. */
export const IDLE_MS = 10_000;

/** Threads that are replaced when they crash. A task that loses its thread fails with `ThreadCrashed`. */
export class Threads extends Piscina {
  constructor(options: ConstructorParameters<typeof Piscina>[0]) {
    super({ recordTiming: false, ...options });
    // An `error` event with no listener would end the process.
    this.on('error', (err: unknown) => logger.warn({ err }, 'An idle worker thread crashed'));
  }

  override async run(...task: Parameters<Piscina['run']>): Promise<unknown> {
    try {
      return await super.run(...task);
    } catch (cause) {
      if (!messageOf(cause).startsWith('worker exited')) throw cause;
      logger.warn({ err: cause }, 'A worker thread crashed');
      throw new ThreadCrashed('A worker thread crashed, and has been replaced.', { cause });
    }
  }
}
