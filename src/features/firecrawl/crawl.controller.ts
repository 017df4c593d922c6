import { Body, Controller, Param, Query, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { FastifyRequest } from 'fastify';
import { Settings } from '../../platform/config/settings.js';
import { withoutLogin } from '../../platform/html/addresses.js';
import { By, type Caller } from '../../platform/http/access.js';
import type { PageQuery } from '../../platform/http/fields.js';
import { idempotencyKeyOf } from '../../platform/http/idempotency.js';
import { publicUrl } from '../../platform/http/origin.js';
import { Route } from '../../platform/http/route.js';
import { IgnoresUnknownFields } from '../../platform/http/server/unknown-fields.js';
import { Invalid } from '../../platform/primitives/problems.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';
import { GetCrawlProblems, ListCrawlTasks } from '../crawling/requests/crawl-page.queries.js';
import { CancelCrawl, type CrawlPlan, StartCrawl } from '../crawling/requests/crawl.commands.js';
import { GetCrawl, ListCrawls } from '../crawling/requests/crawl.queries.js';
import {
  type Active,
  activeSchema,
  type Cancelled,
  cancelledSchema,
  type Errors,
  errorsSchema,
  type Started,
  startedSchema,
  type Status,
  statusSchema,
} from './answers.contract.js';
import { FirecrawlApi } from './firecrawl-errors.js';
import {
  address,
  type BatchRequest,
  batchRequest,
  type CrawlRequest,
  crawlRequest,
  statusQuery,
} from './requests.contract.js';
import { crawlPlanOf, documentOf, formatsOf, taskOptionsOf } from './translate.js';

const MISSING = { 404: 'No such crawl or batch of yours.' };
const STATUS = { summary: 'Its progress and its documents', returns: statusSchema, refusals: MISSING };
const ERRORS = { summary: 'Its pages that failed or are forbidden', returns: errorsSchema, refusals: MISSING };
const CANCEL = {
  summary: 'Stop it, and keep the pages that it has',
  returns: cancelledSchema,
  refusals: { ...MISSING, 409: 'It has completed or failed.' },
};

/** A batch is a crawl that follows no links, so the two have the same routes. */
@FirecrawlApi
@Controller()
export class FirecrawlCrawlController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
  ) {}

  @IgnoresUnknownFields
  @Route('POST /v2/crawl', { summary: "Scrape a site's pages", returns: startedSchema, refusals: OVER_QUOTA })
  crawl(
    @By() caller: Caller,
    @Body({ schema: crawlRequest }) body: CrawlRequest,
    @Req() request: FastifyRequest,
  ): Promise<Started> {
    return this.start(caller, crawlPlanOf(body), request).catch((error: unknown) => {
      throw error instanceof Invalid ? new Invalid(error.message.replace(/^(?:in|ex)clude\b/, '$&Paths')) : error;
    });
  }

  @IgnoresUnknownFields
  @Route('POST /v2/batch/scrape', { summary: 'Scrape many pages', returns: startedSchema, refusals: OVER_QUOTA })
  async batch(
    @By() caller: Caller,
    @Body({ schema: batchRequest }) body: BatchRequest,
    @Req() request: FastifyRequest,
  ): Promise<Started> {
    const parsed = body.urls.map((given) => {
      const url = address.safeParse(given).data;
      // A batch's addresses are in its history, so they cannot hold secrets.
      return url && new URL(url).href === withoutLogin(new URL(url).href) ? url : undefined;
    });
    const urls = parsed.filter((url) => url !== undefined);
    if (urls.length === 0 || (urls.length < parsed.length && !body.ignoreInvalidURLs)) {
      throw new Invalid(
        `urls.${Math.max(parsed.indexOf(undefined), 0)}: must be an http or https URL without credentials`,
      );
    }
    const options = { options: taskOptionsOf(body), formats: formatsOf(body), concurrency: body.maxConcurrency };
    const started = await this.start(caller, { urls, discovery: null, limit: urls.length, ...options }, request);
    return { ...started, invalidURLs: body.urls.filter((_, index) => parsed[index] === undefined) };
  }

  @Route('GET /v2/crawl/active', { summary: 'Your running crawls', returns: activeSchema })
  async active(@By() { actor }: Caller): Promise<Active> {
    const { items } = await this.queries.execute(new ListCrawls(actor, { status: 'in_progress', limit: 1000 }));
    const crawls = items.flatMap(({ isBatch, view }) => (isBatch ? [] : { id: view.crawlId, url: view.url }));
    return { success: true, crawls };
  }

  @Route('GET /v2/crawl/:id', STATUS)
  async status(
    @By() { actor }: Caller,
    @Param('id') id: string,
    @Query({ schema: statusQuery }) page: PageQuery,
    @Req() request: FastifyRequest,
  ): Promise<Status> {
    // The status is read first, so that the documents of one that has ended are all there.
    const { view, formats, isBatch } = await this.queries.execute(new GetCrawl(actor, id));
    const query = { ...page, status: 'completed', include: 'data' } as const;
    const { items, next } = await this.queries.execute(new ListCrawlTasks(actor, id, query, ''));
    return {
      success: true,
      status: view.status === 'in_progress' ? 'scraping' : view.status,
      total: view.total - view.failed,
      completed: view.completed,
      creditsUsed: 0,
      error: view.error?.message,
      next: next ? `${this.addressOf(id, isBatch, request)}?limit=${page.limit}&cursor=${next}` : undefined,
      data: items.flatMap((task) => documentOf(task, formats ?? ['markdown']) ?? []),
    };
  }

  @Route('GET /v2/crawl/:id/errors', ERRORS)
  async errors(@By() { actor }: Caller, @Param('id') id: string): Promise<Errors> {
    const { failed, disallowed } = await this.queries.execute(new GetCrawlProblems(actor, id));
    const errors = failed.map(({ task, at, url, code, message }) => ({
      id: task,
      timestamp: at,
      url,
      code,
      error: message,
    }));
    return { errors, robotsBlocked: disallowed };
  }

  @Route('DELETE /v2/crawl/:id', CANCEL)
  async cancel(@By() caller: Caller, @Param('id') id: string): Promise<Cancelled> {
    await this.commands.execute(new CancelCrawl(caller, id));
    return { success: true, status: 'cancelled' };
  }

  @Route('GET /v2/batch/scrape/:id', STATUS)
  batchStatus(
    @By() caller: Caller,
    @Param('id') id: string,
    @Query({ schema: statusQuery }) page: PageQuery,
    @Req() request: FastifyRequest,
  ): Promise<Status> {
    return this.status(caller, id, page, request);
  }

  @Route('GET /v2/batch/scrape/:id/errors', ERRORS)
  batchErrors(@By() caller: Caller, @Param('id') id: string): Promise<Errors> {
    return this.errors(caller, id);
  }

  @Route('DELETE /v2/batch/scrape/:id', CANCEL)
  cancelBatch(@By() caller: Caller, @Param('id') id: string): Promise<Cancelled> {
    return this.cancel(caller, id);
  }

  private async start(caller: Caller, plan: CrawlPlan, request: FastifyRequest): Promise<Started> {
    const key = idempotencyKeyOf(request, 'X-Idempotency-Key');
    const id = await this.commands.execute(new StartCrawl(caller, plan, '', key));
    return { success: true, id, url: this.addressOf(id, plan.discovery === null, request) };
  }

  private addressOf(id: string, isBatch: boolean, request: FastifyRequest): string {
    return `${publicUrl(this.settings, request)}/v2/${isBatch ? 'batch/scrape' : 'crawl'}/${id}`;
  }
}
