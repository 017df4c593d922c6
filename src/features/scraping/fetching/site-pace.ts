import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { PageError } from './page-error.js';

const LONGEST_CRAWL_DELAY_MS = 10_000;
const LONGEST_WAIT_MS = 10_000;
const LONGEST_PAUSE_MS = 60_000;

/** Spaces out the pages of a site that asks for it, by Crawl-delay or with a 429. */
export class SitePace {
  private readonly nextTurn = new LRUCache<string, number>({ max: 10_000 });

  /** Waits for the site's next turn. One that is far off throws `host_busy`, so that no worker sits waiting for it. */
  async wait(host: string, crawlDelayMs: number, signal?: AbortSignal): Promise<void> {
    const now = Date.now();
    const waitMs = Math.max((this.nextTurn.get(host) ?? 0) - now, 0);
    if (waitMs > LONGEST_WAIT_MS) {
      throw new PageError('host_busy', `${host} asks for fewer requests, so this page has to wait.`, true, waitMs);
    }
    if (crawlDelayMs > 0) this.nextTurn.set(host, now + waitMs + Math.min(crawlDelayMs, LONGEST_CRAWL_DELAY_MS));
    if (waitMs > 0) await abortable(sleep(waitMs, undefined, { signal }), signal);
  }

  pause(host: string, ms: number): void {
    this.nextTurn.set(host, Math.max(this.nextTurn.get(host) ?? 0, Date.now() + Math.min(ms, LONGEST_PAUSE_MS)));
  }
}
