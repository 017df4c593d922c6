import { LRUCache } from 'lru-cache';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import type { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import type { Outbound } from '../../../platform/outbound/outbound.js';
import { retryAfterMs } from '../../../platform/outbound/retry-after.js';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { isSuccess, PageError } from './page-error.js';
import { allows, parseRobots, type RobotsRules } from './robots-rules.js';

const PARSED_BYTES = 512 * 1024;
const MAX_BYTES = 5 * 1024 * 1024;
const TIMEOUT_MS = 15_000;
const NO_FILE = new Set(['too_many_redirects', 'too_large', 'invalid_url']);

/** Sites' robots.txt files. Each is fetched once at a time, and kept for an hour by the monotonic clock. */
export class Robots {
  private readonly cache = new LRUCache<string, RobotsRules>({
    max: 5000,
    maxSize: 16 * 1024 * 1024,
    sizeCalculation: ({ rules, sitemaps }) =>
      rules.reduce((bytes, { length, parts }) => bytes + length + 50 * parts.length, 1 + sitemaps.join().length),
    ttl: 3600 * 1000,
    ignoreFetchAbort: true,
    fetchMethod: async (origin) => parseRobots(await this.download(origin)),
  });

  constructor(
    private readonly outbound: Outbound,
    private readonly pauses: Pick<HostPauses, 'pause'>,
  ) {}

  /** Throws unless the URL may be fetched: a PageError, or a FetchError if the site is out of reach. */
  async check(url: URL, signal?: AbortSignal): Promise<{ crawlDelayMs: number }> {
    const rules = await this.rulesOf(url.origin, signal);
    if (!allows(rules, url)) {
      throw new PageError('robots_disallowed', `The robots.txt of ${url.host} does not allow fetching this page.`);
    }
    return rules;
  }

  rulesOf(origin: string, signal?: AbortSignal): Promise<RobotsRules> {
    return abortable(this.cache.forceFetch(origin), signal);
  }

  private async download(origin: string): Promise<Buffer> {
    try {
      const { url, status, headers, body } = await this.outbound.request({
        url: `${origin}/robots.txt`,
        maxBytes: MAX_BYTES,
        timeoutMs: TIMEOUT_MS,
        wantsBody: isSuccess,
      });
      if (status !== 429 && status < 500) return wholeLines(body);
      if (status === 429) await this.pauses.pause(new URL(url).host, headers);
      const message = `${new URL(origin).host} answered ${status} for robots.txt, so its pages may not be fetched now.`;
      throw new PageError('robots_unavailable', message, true, retryAfterMs(headers));
    } catch (error) {
      if (error instanceof FetchError && NO_FILE.has(error.code)) return Buffer.alloc(0);
      throw error;
    }
  }
}

/** The part of a long file that is read ends with a line, since half a rule would match more than the whole. */
function wholeLines(file: Buffer): Buffer {
  if (file.length <= PARSED_BYTES) return file;
  return file.subarray(0, Math.max(file.lastIndexOf('\n', PARSED_BYTES), file.lastIndexOf('\r', PARSED_BYTES), 0));
}
