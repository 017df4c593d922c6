import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import type { Attempt } from '../../../platform/jobs/job.js';
import type { Content } from '../common/content.js';
import { type Screenshot, screenshotOptions } from '../common/screenshot.js';
import { UnreadableError } from '../common/unreadable.js';
import type { readPdf } from '../extraction/pdf/read-pdf.js';
import type { RawPage, Read, readPage, Unreadable } from '../extraction/read-page.js';
import { PAGES_AT_ONCE } from '../fetching/browser.js';
import { FileInBrowser, PageError } from '../fetching/page-error.js';
import type { PageRequest, PageResponse } from '../fetching/page-fetcher.js';
import type { ScrapeRequest } from '../tasks/task.events.js';
import type { Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { crawlOptions } from './redirect.commands.js';
import { StepTools } from './step-tools.js';

const READ_PAGE = new URL('../extraction/read-page.js', import.meta.url);
const READ_PDF = new URL('../extraction/pdf/read-pdf.js', import.meta.url);

/** Gets a task's page from its draft, by HTTP or from the browser. */
@Injectable()
export class PageReader {
  /** The browser's queue is first in, first out, so each owner may send it only as many pages as it renders at once. */
  private readonly renders = new KeyedLimiter(PAGES_AT_ONCE);

  constructor(
    private readonly tools: StepTools,
    private readonly tasks: Tasks,
    private readonly commands: CommandBus,
  ) {}

  async content(task: Task, attempt: Attempt): Promise<Content> {
    const { request } = task;
    const { url, draft, render } = request;
    if (draft) {
      const source = await this.tasks.draftSource(task);
      const page = draft.type === 'html' ? { url, html: source } : { url, text: source };
      return contentOf(await this.read(page, request, attempt), 'none', { url });
    }
    const wanted = { ...pageRequestOf(request, attempt), ...crawlOptions(request, attempt.cause, this.commands) };
    if (render === 'always') {
      return this.rendered(request, wanted, attempt).catch((error: unknown) => {
        if (!(error instanceof FileInBrowser)) throw error;
        return this.fetched({ ...request, render: 'never' }, wanted, attempt);
      });
    }
    return this.fetched(request, wanted, attempt);
  }

  screenshot({ request }: Task, attempt: Attempt): Promise<Screenshot> {
    const options = request.screenshot ?? screenshotOptions.parse({});
    const take = (): Promise<Screenshot> => this.tools.fetcher.screenshot(pageRequestOf(request, attempt), options);
    return this.renders.run(attempt.owner, take, attempt.signal);
  }

  private async fetched(request: ScrapeRequest, wanted: PageRequest, attempt: Attempt): Promise<Content> {
    const page = await this.tools.fetcher.fetch(wanted);
    const read = await (page.isPdf ? this.readPdf(page, request, attempt) : this.read(page, request, attempt));
    // Scripts may yet bring the content that lies behind a consent notice.
    if (read.needsScripts && request.render !== 'never') return this.rendered(request, wanted, attempt);
    return contentOf(unlessConsentWall(read), 'http', page);
  }

  private async rendered(request: ScrapeRequest, wanted: PageRequest, attempt: Attempt): Promise<Content> {
    const page = await this.renders.run(attempt.owner, () => this.tools.fetcher.render(wanted), attempt.signal);
    return contentOf(unlessConsentWall(await this.read(page, request, attempt)), 'browser', page);
  }

  private async read(page: RawPage, { wholePage, rawHtml }: ScrapeRequest, { owner, signal }: Attempt): Promise<Read> {
    const inWorker = this.tools.workersOf(owner, signal);
    return readable(await inWorker<typeof readPage>(READ_PAGE, 'readPage', { ...page, wholePage, rawHtml }));
  }

  private async readPdf(
    { url, bytes }: { url: string; bytes: Buffer },
    { rawHtml }: ScrapeRequest,
    { owner, signal }: Attempt,
  ): Promise<Read> {
    const inWorker = this.tools.workersOf(owner, signal);
    return readable(await inWorker<typeof readPdf>(READ_PDF, 'readPdf', { url, bytes, rawHtml }));
  }
}

function pageRequestOf({ url, urlWithCredentials, headers }: ScrapeRequest, { signal }: Attempt): PageRequest {
  return { url: urlWithCredentials ?? url, originHeaders: headers && { url, headers }, signal, delayedFor: new Set() };
}

function readable(read: Read | Unreadable): Read {
  if ('unreadable' in read) throw new UnreadableError(read.unreadable, read.message);
  return read;
}

function unlessConsentWall(read: Read): Read {
  if (!read.isConsentWall) return read;
  throw new PageError('consent_required', 'The page asks for consent to cookies and shows nothing else.');
}

function contentOf(
  { title, author, publishedAt, language, text, markdown, html, metadata, rawHtml }: Read,
  renderedBy: Content['renderedBy'],
  { url, status, headers = {} }: Partial<PageResponse> & { url: string },
): Content {
  const robots = [metadata.robots, headers['x-robots-tag']].filter(Boolean).join(', ') || null;
  const response = { statusCode: status ?? null, contentType: headers['content-type'] ?? null };
  const content = { url, title, author, publishedAt, language, text, markdown, html, renderedBy, rawHtml };
  return { ...content, metadata: { ...metadata, robots, ...response } };
}
