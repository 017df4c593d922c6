import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { PageError } from './page-error.js';

const MAX_DELAY_MS = 10_000;

/** Spaces out the pages of a site by its Crawl-delay. A queue would not do, as a long wait must not hold a job's slot. */
export class CrawlDelays {
  /** When each host's next page may start, on the monotonic clock. */
  private readonly nextStart = new LRUCache<string, number>({ max: 10_000 });

  /** Waits until a page of this host may start, or throws `host_busy` if that is more than `longestWaitMs` off. */
  async wait(host: string, delayMs: number, signal?: AbortSignal, longestWaitMs = MAX_DELAY_MS): Promise<void> {
    const now = performance.now();
    const waitMs = Math.max((this.nextStart.get(host) ?? 0) - now, 0);
    if (waitMs > longestWaitMs) {
      throw new PageError('host_busy', `${host} asks for fewer requests, so this page has to wait.`, true, waitMs);
    }
    if (delayMs > 0) this.nextStart.set(host, now + waitMs + Math.min(delayMs, MAX_DELAY_MS));
    if (waitMs > 0) await abortable(sleep(waitMs, undefined, { signal }), signal);
  }
}
