import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Settings } from '../../../platform/config/settings.js';
import { type AtQuery, atQuery, type HistoryItem, historyPageSchema } from '../../../platform/history/history.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery } from '../../../platform/http/fields.js';
import { idempotencyKeyOf } from '../../../platform/http/idempotency.js';
import { publicUrl } from '../../../platform/http/origin.js';
import { Route } from '../../../platform/http/route.js';
import { waitSignal } from '../../../platform/http/waiting.js';
import { MINUTE_MS } from '../../../platform/primitives/durations.js';
import { OVER_QUOTA } from '../../accounts/account/storage.contract.js';
import { taskSchema } from '../../scraping/for-crawls/crawl-task.contract.js';
import type { TaskView } from '../../scraping/tasks/task.contract.js';
import type { Scope } from '../links/scope.contract.js';
import { ListCrawlTasks } from './crawl-page.queries.js';
import { CancelCrawl, EraseCrawl, StartCrawl } from './crawl.commands.js';
import {
  type CrawlBody,
  crawlBody,
  type CrawlListQuery,
  crawlListQuery,
  crawlSchema,
  type CrawlTasksQuery,
  crawlTasksQuery,
  type CrawlView,
  type MapBody,
  mapBody,
  mapSchema,
  type SiteMap,
} from './crawl.contract.js';
import { GetCrawl, GetCrawlHistory, ListCrawls } from './crawl.queries.js';
import { MapSite } from './map.commands.js';

const MISSING = { 404: 'No such crawl of yours.' };
const BY_PATH: Pick<Scope, 'filterOn' | 'belowStart'> = { filterOn: 'path', belowStart: false };

@ApiTags('Crawling')
@Controller()
export class CrawlController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
  ) {}

  @Route('POST /map', {
    summary: "List a site's pages, from one page's links and the sitemaps",
    returns: mapSchema,
    refusals: { 422: 'Neither the page nor a sitemap could be read.', ...OVER_QUOTA },
  })
  map(
    @By() caller: Caller,
    @Body({ schema: mapBody }) { include, exclude, subdomains, ignoreQuery, ...plan }: MapBody,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SiteMap> {
    const scope = { include, exclude, subdomains, ignoreQuery, ...BY_PATH };
    return this.commands.execute(new MapSite(caller, { ...plan, scope }, { ms: MINUTE_MS, signal: waitSignal(reply) }));
  }

  @ApiHeader({
    name: 'Idempotency-Key',
    required: false,
    description: 'The same request with the same key gives the same crawl.',
  })
  @Route('POST /crawl', {
    summary: "Scrape a site's pages",
    status: 202,
    returns: z.object({ crawlId: z.string() }).meta({ id: 'AcceptedCrawl' }),
    headers: { Location: '`/crawl/{crawlId}`' },
    refusals: OVER_QUOTA,
  })
  async start(
    @By() caller: Caller,
    @Body({ schema: crawlBody }) body: CrawlBody,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ crawlId: string }> {
    const {
      url,
      limit,
      delaySeconds,
      maxDepth = null,
      include,
      exclude,
      sitemap,
      subdomains,
      ignoreQuery,
      ...options
    } = body;
    const scope = { include, exclude, subdomains, ignoreQuery, ...BY_PATH };
    const discovery = { ...scope, maxDepth, sitemap, sitemapDepth: 1 } as const;
    const plan = { urls: [url], discovery, limit, delaySeconds, options };
    const key = idempotencyKeyOf(reply.request);
    const crawlId = await this.commands.execute(
      new StartCrawl(caller, plan, publicUrl(this.settings, reply.request), key),
    );
    reply.header('location', `/crawl/${crawlId}`);
    return { crawlId };
  }

  @Route('GET /crawl', { summary: 'List your crawls, newest first', returns: pageOf(crawlSchema) })
  async list(
    @By() { actor }: Caller,
    @Query({ schema: crawlListQuery }) query: CrawlListQuery,
  ): Promise<Page<CrawlView>> {
    const { items, next } = await this.queries.execute(new ListCrawls(actor, query));
    return { items: items.map(({ view }) => view), next };
  }

  @Route('GET /crawl/:crawlId', { summary: "A crawl's progress", returns: crawlSchema, refusals: MISSING })
  async crawl(
    @By() { actor }: Caller,
    @Param('crawlId') id: string,
    @Query({ schema: atQuery }) { at }: AtQuery,
  ): Promise<CrawlView> {
    return (await this.queries.execute(new GetCrawl(actor, id, at))).view;
  }

  @Route('GET /crawl/:crawlId/tasks', {
    summary: "A crawl's tasks, in the order in which their pages were found",
    returns: pageOf(taskSchema),
    refusals: MISSING,
  })
  tasks(
    @By() { actor }: Caller,
    @Param('crawlId') id: string,
    @Query({ schema: crawlTasksQuery }) query: CrawlTasksQuery,
    @Req() request: FastifyRequest,
  ): Promise<Page<TaskView>> {
    return this.queries.execute(new ListCrawlTasks(actor, id, query, publicUrl(this.settings, request)));
  }

  @Route('GET /crawl/:crawlId/history', {
    summary: "A crawl's events, oldest first",
    returns: historyPageSchema,
    refusals: MISSING,
  })
  history(
    @By() { actor }: Caller,
    @Param('crawlId') id: string,
    @Query({ schema: pageQuery }) page: PageQuery,
  ): Promise<Page<HistoryItem>> {
    return this.queries.execute(new GetCrawlHistory(actor, id, page));
  }

  @Route('POST /crawl/:crawlId/cancel', {
    summary: 'Stop a crawl, and keep the pages that it has',
    returns: crawlSchema,
    refusals: { ...MISSING, 409: 'The crawl has completed or failed.' },
  })
  async cancel(@By() caller: Caller, @Param('crawlId') id: string): Promise<CrawlView> {
    await this.commands.execute(new CancelCrawl(caller, id));
    return this.crawl(caller, id, {});
  }

  @Route('DELETE /crawl/:crawlId', { summary: 'Cancel a crawl, and erase it with its tasks', refusals: MISSING })
  erase(@By() caller: Caller, @Param('crawlId') id: string): Promise<void> {
    return this.commands.execute(new EraseCrawl(caller, id));
  }
}
