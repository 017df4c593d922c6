import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, CDPSession, Page, Request } from 'playwright-core';
import { FetchError, type FetchErrorCode } from '../../../platform/outbound/requests/fetch-error.js';
import type { GuardProxy } from '../../../platform/outbound/sockets/guard-proxy.js';
import { requireWebUrl, takeCredentials, webUrl } from '../../../platform/outbound/requests/http-request.js';
import type { ResponseHeaders } from '../../../platform/outbound/outbound.js';
import type { OriginHeaders } from '../../../platform/outbound/requests/origin-headers.js';
import type { Screenshot, ScreenshotOptions } from '../common/screenshot.js';
import { answerAuthChallenges, withGivenHeaders } from './http-auth.js';
import { FileInBrowser, isSuccess, PageError } from './page-error.js';
import { htmlScript, LOAD_LAZY_IMAGES, PAGE_HEIGHT, STATE, type PageState } from './page-scripts.js';
import { checkPageType, isPdfType } from './page-type.js';
import { takeScreenshot } from './take-screenshot.js';

export interface RenderedPage {
  /** Where redirects and scripts took it, without credentials. */
  url: string;
  status: number;
  headers: ResponseHeaders;
  html: string;
  screenshot?: Screenshot;
}

interface PageLoadOptions {
  proxy: GuardProxy;
  originHeaders?: OriginHeaders;
  screenshot?: ScreenshotOptions;
  beforeRequest?: (url: URL) => Promise<void>;
  /** Ends the page load with this error. */
  fail: (error: unknown) => void;
}

interface PausedRequest {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string; headers: Record<string, string> };
  responseErrorReason?: string;
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
}

const MAX_HTML_MIB = 10;
const POLL_MS = 100;
const QUIET_MS = 500;
// A page with next to no text is probably still to be filled, by a timer or a socket.
const QUIET_WHEN_BARE_MS = 2500;
const BARE_CHARACTERS = 100;
const LONGEST_SETTLING_MS = 10_000;
const AWAITED = new Set(['document', 'script', 'xhr', 'fetch']);
const AWAITED_FOR_SCREENSHOT = new Set([...AWAITED, 'stylesheet', 'image', 'font']);
const UNWANTED = new Set(['Image', 'Media', 'Font']);
const UNWANTED_FOR_SCREENSHOT = new Set(['Media']);
const NETWORK_ERRORS: [RegExp, FetchErrorCode][] = [
  [/CERT|SSL/, 'tls'],
  [/TOO_MANY_REDIRECTS/, 'too_many_redirects'],
  [/UNSAFE|UNKNOWN_URL_SCHEME|INVALID_(URL|REDIRECT)/, 'invalid_url'],
  [/TIMED_OUT/, 'timeout'],
  [/LENGTH_MISMATCH|INCOMPLETE_CHUNKED/, 'cut_off'],
  [/INVALID_(HTTP_)?RESPONSE|DECODING|RESPONSE_HEADERS/, 'bad_response'],
];

/** One page's time in the browser: it is watched on its way, left to settle, and read. */
export class PageLoad {
  private readonly pending = new Set<Request>();
  private answer?: Omit<RenderedPage, 'html'>;
  private failure?: FetchError;

  private constructor(
    readonly page: Page,
    private readonly devtools: CDPSession,
    private readonly frameId: string,
    private readonly options: PageLoadOptions,
  ) {
    const awaited = options.screenshot ? AWAITED_FOR_SCREENSHOT : AWAITED;
    page.on('request', (request) => awaited.has(request.resourceType()) && this.pending.add(request));
    page.on('requestfinished', (request) => this.pending.delete(request));
    page.on('requestfailed', (request) => this.onFailed(request));
    devtools.on('Fetch.requestPaused', (event) => void this.onPaused(event));
  }

  static async open(context: BrowserContext, options: PageLoadOptions): Promise<PageLoad> {
    const page = await context.newPage();
    context.on('page', (popup) => void popup.close().catch(() => undefined));
    const devtools = await context.newCDPSession(page);
    const { frameTree } = await devtools.send('Page.getFrameTree');
    const pageLoad = new PageLoad(page, devtools, frameTree.frame.id, options);
    // Playwright's own routing does not show the requests of a redirect chain.
    await devtools.send('Fetch.enable', {
      patterns: [{ urlPattern: '*' }, { resourceType: 'Document', requestStage: 'Response' }],
      handleAuthRequests: true,
    });
    return pageLoad;
  }

  async read(url: string): Promise<RenderedPage> {
    // Scripts could read credentials that stayed in the address, and Chromium would refuse their relative fetches.
    const address = requireWebUrl(url);
    answerAuthChallenges(this.devtools, address.origin, takeCredentials(address));
    try {
      await this.page.goto(address.href, { waitUntil: 'commit', timeout: 0 });
    } catch (error) {
      return this.withoutDocument(error);
    }
    const shown = webUrl((await this.settle()).url);
    if (!shown || !this.answer)
      return this.withoutDocument(new PageError('not_a_page', 'The page left for a blank one.'));
    if (this.failure?.code === 'cut_off') throw this.failure;
    const html = await this.evaluate<string | null>(htmlScript(MAX_HTML_MIB * 1024 * 1024));
    if (html === null) throw new PageError('too_large', `The rendered page is over ${MAX_HTML_MIB} MiB.`);
    const page = { ...this.answer, url: withoutCredentials(shown), html };
    const { screenshot } = this.options;
    return screenshot && isSuccess(page.status) ? { ...page, screenshot: await this.photograph(screenshot) } : page;
  }

  private async photograph(options: ScreenshotOptions): Promise<Screenshot> {
    if (options.fullPage && (await this.evaluate<number>(LOAD_LAZY_IMAGES)) > 0) await this.settle();
    return takeScreenshot(this.page, options, await this.evaluate<number>(PAGE_HEIGHT));
  }

  /** Chromium shows no page for a network error, a download, or an answer without a body. */
  private withoutDocument(otherwise: unknown): RenderedPage {
    const { answer } = this;
    if (answer && (answer.status >= 400 || answer.status === 204)) return { ...answer, html: '' };
    if (this.failure) throw this.failure;
    if (!String(otherwise).includes('Download is starting')) throw otherwise;
    throw new FileInBrowser();
  }

  /** Waits until no script or data is on its way and the document has stopped changing. */
  private async settle(): Promise<PageState> {
    const started = performance.now();
    let changed = started;
    let before = '';
    while (!this.page.isClosed()) {
      await sleep(POLL_MS);
      // This fails while one document gives way to the next.
      const state = await this.evaluate<PageState>(STATE).catch(() => undefined);
      const now = performance.now();
      if (JSON.stringify(state) !== before || this.pending.size > 0) changed = now;
      before = JSON.stringify(state);
      if (!state) continue;
      if (now - changed >= (state.characters < BARE_CHARACTERS ? QUIET_WHEN_BARE_MS : QUIET_MS)) return state;
      // A page that polls or animates for ever is read as it stands, but never one that is still arriving.
      if (now - started > LONGEST_SETTLING_MS && ![...this.pending].some((each) => this.isMainDocument(each)))
        return state;
    }
    throw new Error('The page was closed.');
  }

  private async evaluate<T>(expression: string): Promise<T> {
    const world = await this.devtools.send('Page.createIsolatedWorld', { frameId: this.frameId, worldName: 'feedlog' });
    const { result, exceptionDetails } = await this.devtools.send('Runtime.evaluate', {
      expression,
      contextId: world.executionContextId,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(result.description);
    return result.value as T;
  }

  private isMainDocument(request: Request): boolean {
    return request.isNavigationRequest() && request.frame() === this.page.mainFrame();
  }

  private onFailed(request: Request): void {
    this.pending.delete(request);
    const reason = request.failure()?.errorText ?? '';
    if (!this.isMainDocument(request) || reason === 'net::ERR_ABORTED') return;
    const url = new URL(request.url());
    const code = NETWORK_ERRORS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'connection';
    const refusal = reason.includes('SOCKS') ? this.options.proxy.failure(url) : undefined;
    this.failure = refusal ?? new FetchError(code, `The browser could not load the page from ${url.host} (${reason}).`);
  }

  private async onPaused(event: PausedRequest): Promise<void> {
    const { requestId } = event;
    try {
      if (event.resourceType === 'Document' && event.frameId === this.frameId) await this.inspect(event);
    } catch (error) {
      // The request stays paused until the browser context is closed.
      return this.options.fail(error);
    }
    const unwanted = this.options.screenshot ? UNWANTED_FOR_SCREENSHOT : UNWANTED;
    const isResponse = event.responseStatusCode !== undefined || event.responseErrorReason !== undefined;
    const headers = isResponse ? undefined : withGivenHeaders(event.request, this.options.originHeaders);
    const reply = unwanted.has(event.resourceType)
      ? this.devtools.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
      : this.devtools.send('Fetch.continueRequest', { requestId, headers });
    // The page may have dropped the request meanwhile.
    await reply.catch(() => undefined);
  }

  private async inspect(event: PausedRequest): Promise<void> {
    const { responseStatusCode: status, responseHeaders = [] } = event;
    const url = new URL(event.request.url);
    if (event.responseErrorReason) return;
    if (status === undefined) {
      this.answer = this.failure = undefined;
      return this.options.beforeRequest?.(url);
    }
    const headers = Object.fromEntries(responseHeaders.map(({ name, value }) => [name.toLowerCase(), value]));
    if (isSuccess(status) && isPdfType(headers['content-type'])) throw new FileInBrowser();
    if (isSuccess(status)) checkPageType(headers['content-type']);
    this.answer = { url: withoutCredentials(url), status, headers };
  }
}

function withoutCredentials(url: URL): string {
  return url.origin + url.pathname + url.search + url.hash;
}
