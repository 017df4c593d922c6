import { requireWebUrl } from '../../../platform/outbound/hops.js';
import type { Outbound, ResponseHeaders } from '../../../platform/outbound/outbound.js';
import type { Browser } from './browser.js';
import { asPageError, isSuccess, statusError } from './page-error.js';
import { checkPageBytes, checkPageType, mayBePage } from './page-type.js';
import { Robots } from './robots.js';
import { SitePace } from './site-pace.js';

export interface PageFetcherOptions {
  outbound: Outbound;
  browser: Browser;
  /** Whether Crawl-delay (up to 10 s) and a 429's Retry-After (up to 60 s) space out a site's pages. */
  hostDelays: boolean;
}

export interface PageRequest {
  url: string;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The hosts at which this page has had its turn. A fetch and the rendering that follows it share one set. */
  visited?: Set<string>;
}

export interface FetchedPage {
  /** Where the redirects ended. */
  url: string;
  /** HTML, XHTML, plain text or Markdown, not yet decoded. */
  bytes: Buffer;
  /** The header as sent, with its charset. */
  contentType: string | undefined;
}

const MAX_BYTES = 10 * 1024 * 1024;
const TIMEOUT_MS = 30_000;
const ACCEPT = 'text/html,application/xhtml+xml,text/plain;q=0.8,*/*;q=0.5';

/** Gets pages politely: robots.txt is obeyed on every hop. Each failure is a PageError. */
export class PageFetcher {
  private readonly robots: Robots;
  private readonly pace = new SitePace();

  constructor(private readonly options: PageFetcherOptions) {
    this.robots = new Robots(options.outbound);
  }

  /** By plain HTTP: up to 10 MiB in 30 s. */
  async fetch({ url, signal, visited }: PageRequest): Promise<FetchedPage> {
    try {
      const response = await this.options.outbound.request({
        url,
        signal,
        headers: { accept: ACCEPT },
        maxBytes: MAX_BYTES,
        timeoutMs: TIMEOUT_MS,
        beforeHop: this.permission(signal, visited),
        wantsBody: (status, headers) => isSuccess(status) && mayBePage(headers['content-type']),
      });
      const contentType = response.headers['content-type'];
      this.checkStatus(response);
      checkPageType(contentType);
      checkPageBytes(response.body, contentType);
      return { url: response.url, bytes: response.body, contentType };
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** In the browser, after its scripts have run. */
  async render({ url, signal, visited }: PageRequest): Promise<{ url: string; html: string }> {
    try {
      const beforeHop = this.permission(signal, visited);
      // Asked first out here, so that a page that must wait or is forbidden takes no place in the browser.
      await beforeHop(requireWebUrl(url));
      const page = await this.options.browser.render({ url, signal, beforeHop });
      this.checkStatus(page);
      return { url: page.url, html: page.html };
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** A page and its redirects within a site count as one turn there. */
  private permission(signal?: AbortSignal, visited = new Set<string>()): (url: URL) => Promise<void> {
    return async (url) => {
      const { crawlDelayMs } = await this.robots.check(url, signal);
      if (!this.options.hostDelays || visited.has(url.host)) return;
      visited.add(url.host);
      await this.pace.wait(url.host, crawlDelayMs, signal);
    };
  }

  private checkStatus({ url, status, headers }: { url: string; status: number; headers: ResponseHeaders }): void {
    if (isSuccess(status)) return;
    const error = statusError(url, status, headers);
    if (status === 429 && error.retryAfterMs) this.pace.pause(new URL(url).host, error.retryAfterMs);
    throw error;
  }
}
