import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import { FetchError } from '../../../platform/outbound/fetch-error.js';
import type { Outbound } from '../../../platform/outbound/outbound.js';
import { retryAfterMs } from '../../../platform/outbound/retry-after.js';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { isSuccess, PageError } from './page-error.js';

interface Parsed {
  isAllowed(url: string, agent: string): boolean | undefined;
  getCrawlDelay(agent: string): number | undefined;
}

interface Rules {
  parsed: Parsed;
  size: number;
  longestPath: number;
}

// Its typings describe a default export that it does not have.
const robotsParser = createRequire(import.meta.url)('robots-parser') as (url: string, text: string) => Parsed;

const AGENT = 'feedlog';
const PARSED_BYTES = 512 * 1024;
const MAX_BYTES = 5 * 1024 * 1024;
const TIMEOUT_MS = 15_000;
const MATCHING_STEPS = 2e7;
const NO_FILE = new Set(['too_many_redirects', 'too_large', 'invalid_url']);

/** robots.txt as RFC 9309 has it, for the product token "Feedlog". Each is kept for an hour and fetched once at a time. */
export class Robots {
  private readonly cache = new LRUCache<string, Rules>({
    max: 5000,
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: ({ size }) => size + 1,
    ttl: 3600 * 1000,
    ignoreFetchAbort: true,
    fetchMethod: async (origin) => readRules(origin, await this.download(origin)),
  });

  constructor(private readonly outbound: Outbound) {}

  /** Throws unless the URL may be fetched: a PageError, or a FetchError if the site is out of reach. */
  async check(url: URL, signal?: AbortSignal): Promise<{ crawlDelayMs: number }> {
    const { parsed, longestPath } = await abortable(this.cache.forceFetch(url.origin), signal);
    const path = (url.pathname + url.search).slice(0, longestPath);
    if (path !== '/robots.txt' && !parsed.isAllowed(url.origin + path, AGENT)) {
      throw new PageError('robots_disallowed', `The robots.txt of ${url.host} does not allow fetching this page.`);
    }
    return { crawlDelayMs: Math.max(parsed.getCrawlDelay(AGENT) ?? 0, 0) * 1000 };
  }

  private async download(origin: string): Promise<string> {
    try {
      const { status, headers, body } = await this.outbound.request({
        url: `${origin}/robots.txt`,
        maxBytes: MAX_BYTES,
        timeoutMs: TIMEOUT_MS,
        wantsBody: isSuccess,
      });
      if (status !== 429 && status < 500) return body.toString('utf8', 0, PARSED_BYTES);
      const message = `${new URL(origin).host} answered ${status} for robots.txt, so its pages may not be fetched now.`;
      throw new PageError('robots_unavailable', message, true, retryAfterMs(headers));
    } catch (error) {
      if (error instanceof FetchError && NO_FILE.has(error.code)) return '';
      throw error;
    }
  }
}

/**
 * The parser's work is agents × rules, and its matcher's is wildcard rules × path, all on the main thread. So it is
 * shown only our own groups, and a file with a great many wildcards is matched against the start of a long path.
 */
function readRules(origin: string, text: string): Rules {
  const kept: string[] = [];
  let group = new Set<string>();
  let inRules = false;
  for (const line of text.split(/[\r\n]+/)) {
    const [, field, value = ''] = /^(user-agent|allow|disallow|crawl-delay)\s*:([^#]*)/i.exec(line.trim()) ?? [];
    if (field?.toLowerCase() === 'user-agent') {
      if (inRules) group = new Set();
      inRules = false;
      const agent = /^[\w*-]*/.exec(value.trim())?.[0].toLowerCase();
      if (agent === AGENT || agent === '*') group.add(agent);
    } else if (field) {
      if (!inRules) kept.push(...[...group].map((agent) => `user-agent:${agent}`));
      inRules = true;
      if (group.size > 0) kept.push(`${field}:${value}`);
    }
  }
  const ours = kept.join('\n');
  const wildcards = kept.filter((line) => line.includes('*')).join('').length;
  return { parsed: robotsParser(origin, ours), size: ours.length, longestPath: MATCHING_STEPS / wildcards };
}
