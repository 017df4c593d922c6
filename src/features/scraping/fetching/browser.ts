import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Browser as Chromium } from 'playwright-core';
import PQueue from 'p-queue';
import { GuardProxy } from '../../../platform/outbound/sockets/guard-proxy.js';
import { requireWebUrl } from '../../../platform/outbound/requests/http-request.js';
import type { Networks } from '../../../platform/outbound/sockets/networks.js';
import { enqueue } from '../../../platform/concurrency/enqueue.js';
import { abortable } from '../../../platform/concurrency/abortable.js';
import type { OriginHeaders } from '../../../platform/outbound/requests/origin-headers.js';
import type { ScreenshotOptions } from '../common/screenshot.js';
import { launchChromium } from './chromium.js';
import { asPageError, PageError } from './page-error.js';
import { PageLoad, type RenderedPage } from './page-load.js';

export interface BrowserOptions {
  networks: Networks;
  userAgent: string;
  /** CHROMIUM_BIN. Without it, Chromium or Chrome is looked for on PATH. */
  executable?: string;
  /** For one page, not counting its wait in the queue or the browser's start. 30 s by default. */
  timeoutMs?: number;
  /** How long the browser stays open with nothing to do. 60 s by default. */
  idleMs?: number;
}

export interface RenderRequest {
  url: string;
  originHeaders?: OriginHeaders;
  /** Also load images and fonts, and take a picture. */
  screenshot?: ScreenshotOptions;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Awaited before the page's own request, and before each redirect by HTTP or by script. It refuses by throwing. */
  beforeRequest?: (url: URL) => Promise<void>;
}

export const PAGES_AT_ONCE = 2;
const MAX_DOWNLOAD_MIB = 50;
const STUCK_AFTER_MS = 10_000;

/** One Chromium, started on demand and closed when idle. It renders two pages at once, each in a fresh context. */
export class Browser {
  private readonly queue = new PQueue({ concurrency: PAGES_AT_ONCE });
  private readonly closing = new AbortController();
  private running?: Promise<Chromium>;
  private stopped: Promise<unknown> = Promise.resolve();
  private idle?: NodeJS.Timeout;

  constructor(private readonly options: BrowserOptions) {
    this.queue.on('add', () => clearTimeout(this.idle));
    this.queue.on('idle', () => {
      clearTimeout(this.idle);
      this.idle = setTimeout(() => this.stop(), options.idleMs ?? 60_000).unref();
    });
  }

  /** Gives the page whatever its status, or throws a PageError. It may download 50 MiB and make 10 MiB of HTML. */
  async render(request: RenderRequest): Promise<RenderedPage> {
    try {
      requireWebUrl(request.url);
      return await enqueue(this.queue, () => this.renderNow(request), request.signal);
    } catch (error) {
      throw asPageError(error);
    }
  }

  /** Pages that are under way or queued fail with the retryable code `browser_failed`. */
  async close(): Promise<void> {
    this.closing.abort(new PageError('browser_failed', 'The browser was closed: Feedlog is shutting down.', true));
    this.stop();
    await this.stopped;
  }

  private async renderNow({ url, signal, ...loading }: RenderRequest): Promise<RenderedPage> {
    this.closing.signal.throwIfAborted();
    const { networks, userAgent, timeoutMs = 30_000 } = this.options;
    const running = this.start();
    const chromium = await abortable(running, signal);
    const ending = new AbortController();
    const fail = (error: unknown): void => ending.abort(error);
    const crashed = (): void => fail(new PageError('browser_failed', 'The browser stopped on this page.', true));
    const late = (): void =>
      fail(new PageError('timeout', `The page took over ${timeoutMs / 1000} s to render.`, true));
    const onTooLarge = (): void => fail(new PageError('too_large', `The page loads over ${MAX_DOWNLOAD_MIB} MiB.`));
    const proxy = new GuardProxy({ networks, maxBytes: MAX_DOWNLOAD_MIB * 1024 * 1024, onTooLarge });
    const opening = chromium.newContext({
      proxy: { server: await proxy.listen(), bypass: '<-loopback>' },
      userAgent,
      viewport: loading.screenshot && { width: loading.screenshot.width, height: loading.screenshot.height },
      acceptDownloads: false,
      serviceWorkers: 'block',
    });
    const deadline = setTimeout(late, timeoutMs);
    chromium.on('disconnected', crashed);
    try {
      const reading = opening.then(async (context) => {
        const pageLoad = await PageLoad.open(context, { ...loading, proxy, fail });
        pageLoad.page.on('crash', crashed);
        return pageLoad.read(url);
      });
      return await abortable(abortable(reading, ending.signal), signal);
    } catch (cause) {
      signal?.throwIfAborted();
      this.closing.signal.throwIfAborted();
      ending.signal.throwIfAborted();
      if (asPageError(cause) instanceof PageError) throw cause;
      throw Object.assign(new PageError('browser_failed', 'The browser failed on this page.', true), { cause });
    } finally {
      clearTimeout(deadline);
      chromium.off('disconnected', crashed);
      proxy.close();
      if (!(await closes(opening)) && this.running === running) this.stop();
    }
  }

  private start(): Promise<Chromium> {
    if (this.running) return this.running;
    const running = launchChromium(this.options.executable);
    const forget = (): void => {
      if (this.running === running) this.running = undefined;
    };
    running.then((chromium) => chromium.on('disconnected', forget), forget);
    return (this.running = running);
  }

  /** Playwright kills a browser that does not close when asked. */
  private stop(): void {
    const closed = this.running?.then((chromium) => chromium.close());
    this.stopped = Promise.allSettled([this.stopped, closed]).then(() => undefined);
    this.running = undefined;
  }
}

/** A browser that cannot close a context is stuck or gone, and must be replaced. */
function closes(context: Promise<BrowserContext>): Promise<boolean> {
  const closed = context
    .then((opened) => opened.close())
    .then(
      () => true,
      () => false,
    );
  return Promise.race([closed, sleep(STUCK_AFTER_MS, false, { ref: false })]);
}
