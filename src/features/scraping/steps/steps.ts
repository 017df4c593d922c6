import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { Attempt } from '../../../platform/jobs/job.js';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import type { Content, PageMetadata } from '../common/content.js';
import { type packContent, STORED_CONTENT } from '../common/stored-content.js';
import type { RawPage, readPage } from '../extraction/read-page.js';
import type { DocumentMetadata } from '../extraction/metadata/page-metadata.js';
import type { PageResponse } from '../fetching/page-fetcher.js';
import { PAGES_AT_ONCE } from '../fetching/browser.js';
import { PageError } from '../fetching/page-error.js';
import { type StageName, STAGES } from '../stages/stages.js';
import type { Outcome } from '../tasks/task.decisions.js';
import type { ScrapeRequest, StepName } from '../tasks/task.events.js';
import { inputsOf, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { crawlOptions } from './redirect.commands.js';
import { StepTools, TooComplex } from './step-tools.js';

const READ_PAGE = new URL('../extraction/read-page.js', import.meta.url);

/** The work of each step. A failure is thrown, as a `StepError` when its cause is known. */
@Injectable()
export class Steps {
  /** The browser's queue is first in, first out, so each owner may send it only as many pages as it renders at once. */
  private readonly renders = new KeyedLimiter(PAGES_AT_ONCE);

  constructor(
    private readonly tools: StepTools,
    private readonly tasks: Tasks,
    private readonly commands: CommandBus,
  ) {}

  async perform(task: Task, step: StepName, attempt: Attempt): Promise<Outcome> {
    if (step !== 'scrape') return this.process(task, step, attempt);
    const content = await this.scrape(task.request, attempt);
    const inWorker = this.tools.workersOf(attempt.owner, attempt.signal);
    return { result: await inWorker<typeof packContent>(STORED_CONTENT, 'packContent', content) };
  }

  private async scrape(request: ScrapeRequest, { owner, signal, cause }: Attempt): Promise<Content> {
    const { url, urlWithCredentials, render, subject, wholePage, rawHtml } = request;
    const { fetcher } = this.tools;
    const wanted = {
      url: urlWithCredentials ?? url,
      signal,
      delayedFor: new Set<string>(),
      ...crawlOptions(request, cause, this.commands),
    };
    const read = async (
      page: RawPage & PageResponse,
      renderedBy: Content['renderedBy'],
    ): Promise<[Content, boolean]> => {
      const extracted = await this.tools.workersOf(owner, signal)<typeof readPage>(READ_PAGE, 'readPage', {
        ...page,
        wholePage,
        rawHtml,
      });
      if ('tooComplex' in extracted) throw new TooComplex(extracted.tooComplex);
      const { needsScripts, isConsentWall, ...content } = extracted;
      // Scripts may yet bring the content that lies behind a notice.
      const willRender = needsScripts && renderedBy === 'http' && render !== 'never';
      if (isConsentWall && !willRender) {
        throw new PageError('consent_required', 'The page asks for consent to cookies and shows nothing else.');
      }
      const metadata = withResponse(content.metadata, page);
      // An entry shows no list of links, which is often as large as its text.
      if (subject !== null) metadata.links = [];
      return [{ url: page.url, ...content, metadata, renderedBy }, willRender];
    };
    if (render !== 'always') {
      const [content, willRender] = await read(await fetcher.fetch(wanted), 'http');
      if (!willRender) return content;
    }
    const [content] = await read(await this.renders.run(owner, () => fetcher.render(wanted), signal), 'browser');
    return content;
  }

  private async process(task: Task, stage: StageName, { owner, signal }: Attempt): Promise<Outcome> {
    const { targetLanguage } = task.request;
    const { content, ...earlier } = await this.tasks.results(task, ['content', ...inputsOf(task, stage)]);
    if (!content) throw new Error('A stage was started before its page was scraped.');
    const tools = { inWorker: this.tools.workersOf(owner, signal), translator: this.tools.translator };
    const result = await STAGES[stage].run({ content, targetLanguage, earlier, signal, ...tools });
    return 'skipped' in result ? { skipped: result.skipped } : { result };
  }
}

function withResponse(metadata: DocumentMetadata, { status, headers }: PageResponse): PageMetadata {
  const robots = [metadata.robots, headers['x-robots-tag']].filter(Boolean).join(', ') || null;
  return { ...metadata, robots, statusCode: status, contentType: headers['content-type'] ?? null };
}
