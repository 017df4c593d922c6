import type { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import { isSamePage, requireWebUrl, webUrl } from '../../../platform/outbound/requests/http-request.js';
import type { Outbound, OutboundRequest, OutboundResponse } from '../../../platform/outbound/outbound.js';
import { tooLarge } from '../../../platform/outbound/requests/fetch-error.js';
import type { OriginHeaders } from '../../../platform/outbound/requests/origin-headers.js';
import type { Screenshot, ScreenshotOptions } from '../common/screenshot.js';
import type { Browser } from './browser.js';
import { asPageError, isSuccess, PageError, statusError } from './page-error.js';
import type { RenderedPage } from './page-load.js';
import { checkPageBytes, checkPageType, isPdf, mayBePage, mayBePdf } from './page-type.js';
import { Robots } from './robots.js';
import { CrawlDelays } from './crawl-delays.js';
import { pageRedirect } from '../../../platform/outbound/requests/page-redirect.js';

export interface PageFetcherOptions {
  outbound: Outbound;
  browser: Browser;
  pauses: Pick<HostPauses, 'pause' | 'pausedUntil'>;
  /** Whether Crawl-delay (up to 10 s) spaces out a site's pages. */
  hostDelays: boolean;
}

export interface PageRequest {
  url: string;
  originHeaders?: OriginHeaders;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The hosts whose Crawl-delay this page has waited for. A fetch and the rendering that follows it use one set. */
  delayedFor?: Set<string>;
  /** How far ahead it may take a turn under a Crawl-delay. Past that it fails with `host_busy`. */
  longestWaitMs?: number;
  /** Awaited before each request, ahead of robots.txt. It throws to refuse the address. */
  approve?: (url: URL) => Promise<void>;
}

/** Its `url` is where the redirects ended. */
export type PageResponse = Pick<OutboundResponse, 'url' | 'status' | 'headers'>;

export interface FetchedPage extends PageResponse {
  /** HTML, XHTML, plain text, Markdown or a PDF, not yet decoded. */
  bytes: Buffer;
  isPdf: boolean;
  /** The header as sent, with its charset. */
  contentType: string | undefined;
}

const MAX_BYTES = 10 * 1024 * 1024;
const MAX_PDF_BYTES = 32 * 1024 * 1024;
const MAX_STUBS = 3;
const TIMEOUT_MS = 30_000;
const ACCEPT = 'text/html,application/xhtml+xml,text/plain;q=0.8,*/*;q=0.5';

/** Gets pages politely: robots.txt is obeyed on every redirect. Each failure is a PageError. */
export class PageFetcher {
  readonly robots: Robots;
  private readonly crawlDelays = new CrawlDelays();

  constructor(private readonly options: PageFetcherOptions) {
    this.robots = new Robots(options.outbound, options.pauses);
  }

  /** By plain HTTP: up to 10 MiB in 30 s, or 32 MiB of a PDF. */
  async fetch(request: PageRequest): Promise<FetchedPage> {
    const { url, originHeaders, signal } = request;
    try {
      const response = await this.options.outbound.request({
        url,
        signal,
        headers: { accept: ACCEPT },
        originHeaders,
        followPageRedirects: true,
        maxBytes: MAX_BYTES,
        maxBytesFor: (headers) => (mayBePdf(headers['content-type']) ? MAX_PDF_BYTES : MAX_BYTES),
        timeoutMs: TIMEOUT_MS,
        beforeRequest: this.checksBeforeRequest(request),
        wantsBody: (status, headers) => isSuccess(status) && mayBePage(headers['content-type']),
      });
      const { status, headers, body: bytes } = response;
      const contentType = headers['content-type'];
      await this.checkStatus(response);
      checkPageType(contentType);
      const page = { url: response.url, status, headers, bytes, contentType, isPdf: isPdf(bytes, contentType) };
      if (page.isPdf) return page;
      checkPageBytes(bytes, contentType);
      if (bytes.length > MAX_BYTES) throw tooLarge(new URL(page.url).host, MAX_BYTES);
      return page;
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** A file of any type, such as a sitemap, as politely as a page. */
  async download(request: PageRequest & Pick<OutboundRequest, 'maxBytes'>): Promise<{ url: string; bytes: Buffer }> {
    try {
      const options = { timeoutMs: TIMEOUT_MS, beforeRequest: this.checksBeforeRequest(request), wantsBody: isSuccess };
      const response = await this.options.outbound.request({ ...request, ...options });
      await this.checkStatus(response);
      return { url: response.url, bytes: response.body };
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** In the browser, after its scripts have run. */
  render(request: PageRequest): Promise<RenderedPage> {
    return this.browse(request, undefined);
  }

  async screenshot(request: PageRequest, options: ScreenshotOptions): Promise<Screenshot> {
    const { screenshot } = await this.browse(request, options);
    if (!screenshot) throw new PageError('not_a_page', 'The address gives the browser nothing to show.');
    return screenshot;
  }

  private async browse(
    request: PageRequest,
    screenshot: ScreenshotOptions | undefined,
    stubs = 0,
  ): Promise<RenderedPage> {
    const { url, originHeaders, signal } = request;
    try {
      const beforeRequest = this.checksBeforeRequest(request);
      // Checked out here first, so that a page that must wait or is forbidden takes no place in the browser.
      await beforeRequest(requireWebUrl(url));
      const page = await this.options.browser.render({ url, originHeaders, screenshot, signal, beforeRequest });
      await this.checkStatus(page);
      // The browser does not wait for a stub's slow refresh.
      const headers = { ...page.headers, 'content-type': 'text/html; charset=utf-8' };
      const target = webUrl(pageRedirect({ url: page.url, body: Buffer.from(page.html), headers })?.href ?? '');
      if (!target || isSamePage(target, new URL(page.url))) return page;
      if (stubs === MAX_STUBS)
        throw new PageError('too_many_redirects', `More than ${MAX_STUBS} pages in a row only redirect.`);
      return await this.browse({ ...request, url: target.href }, screenshot, stubs + 1);
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** A page and its redirects within a site wait for its Crawl-delay once. */
  private checksBeforeRequest(request: PageRequest): (url: URL) => Promise<void> {
    const { signal, delayedFor = new Set<string>(), longestWaitMs, approve } = request;
    return async (url) => {
      await approve?.(url);
      await this.checkNotPaused(url.host);
      const { crawlDelayMs } = await this.robots.check(url, signal);
      if (!this.options.hostDelays || delayedFor.has(url.host)) return;
      delayedFor.add(url.host);
      await this.crawlDelays.wait(url.host, crawlDelayMs, signal, longestWaitMs);
    };
  }

  private async checkNotPaused(host: string): Promise<void> {
    const until = await this.options.pauses.pausedUntil(host);
    if (until === 0) return;
    const message = `${host} answered 429, and asks clients to wait until ${new Date(until).toISOString()}.`;
    throw new PageError('host_busy', message, true, until - Date.now());
  }

  private async checkStatus({ url, status, headers }: PageResponse): Promise<void> {
    if (status === 429) await this.options.pauses.pause(new URL(url).host, headers);
    if (!isSuccess(status)) throw statusError(url, status, headers);
  }
}
