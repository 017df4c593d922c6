import { setTimeout as sleep } from 'node:timers/promises';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import { Problem } from '../../../platform/primitives/problems.js';

const ATTEMPTS = 5;
const MAX_WAIT_SECONDS = 120;

/** For background work that is safe to repeat: tries again after a rate limit, an outage or a temporary network error. */
export async function patiently<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      const seconds = secondsToWait(error);
      if (seconds === undefined || attempt === ATTEMPTS) throw error;
      await sleep(1000 * Math.min(seconds * attempt, MAX_WAIT_SECONDS), undefined, { signal });
    }
  }
}

function secondsToWait(error: unknown): number | undefined {
  if (error instanceof FetchError) return error.retryable ? 1 : undefined;
  return error instanceof Problem ? error.retryAfterSeconds : undefined;
}
