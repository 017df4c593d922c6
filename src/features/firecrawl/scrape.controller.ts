import { All, Body, Controller, Param, Res, SetMetadata } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiExcludeEndpoint } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { ACCESS, By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { IgnoresUnknownFields } from '../../platform/http/server/unknown-fields.js';
import { waitSignal } from '../../platform/http/waiting.js';
import { NotFound } from '../../platform/primitives/problems.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';
import { MAX_MAP_LINKS } from '../crawling/requests/crawl.contract.js';
import { MapSite } from '../crawling/requests/map.commands.js';
import { RequestScrapes } from '../scraping/requests/task.commands.js';
import { WaitForTask } from '../scraping/requests/task.queries.js';
import { type Mapped, mappedSchema, type Scraped, scrapedSchema } from './answers.contract.js';
import { FirecrawlApi, ScrapeProblem } from './firecrawl-errors.js';
import { type MapRequest, mapRequest, type ScrapeRequest, scrapeRequest } from './requests.contract.js';
import { documentOf, formatsOf, searchLinks, taskOptionsOf } from './translate.js';

/** The routes that answer with their result. Their schemas refuse unknown fields, and let harmless ones pass. */
@FirecrawlApi
@IgnoresUnknownFields
@Controller()
export class FirecrawlScrapeController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /v2/scrape', {
    summary: 'Scrape a page, and wait for it',
    returns: scrapedSchema,
    refusals: {
      404: 'The task was erased during the wait.',
      408: 'The page was not ready within `timeout`.',
      422: "The page could not be scraped; `code` is the task's.",
      ...OVER_QUOTA,
    },
  })
  async scrape(
    @By() caller: Caller,
    @Body({ schema: scrapeRequest }) { url, ...options }: ScrapeRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Scraped> {
    const body = { ...taskOptionsOf(options), urls: [url] };
    const [id = ''] = await this.commands.execute(new RequestScrapes(caller, body, '', undefined));
    const wait = { ms: options.timeout, signal: waitSignal(reply) };
    const task = await this.queries.execute(new WaitForTask(caller.actor, id, '', wait));
    if (task.error) throw new ScrapeProblem(422, task.error.code, task.error.message);
    const data = documentOf(task, formatsOf(options));
    if (data) return { success: true, data };
    throw new ScrapeProblem(
      408,
      'SCRAPE_TIMEOUT',
      `The page was not ready in time. Its task goes on, at /scrape/${id}.`,
    );
  }

  @Route('POST /v2/map', {
    summary: "List a site's pages",
    returns: mappedSchema,
    refusals: {
      404: 'The task was erased during the wait.',
      422: 'Neither the page nor a sitemap could be read.',
      ...OVER_QUOTA,
    },
  })
  async map(
    @By() caller: Caller,
    @Body({ schema: mapRequest }) request: MapRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Mapped> {
    const { url, limit, search, sitemap, includeSubdomains: subdomains, ignoreQueryParameters: ignoreQuery } = request;
    const scope = { include: [], exclude: [], filterOn: 'path' as const, belowStart: true, subdomains, ignoreQuery };
    const plan = { url, scope, sitemap, limit: search ? MAX_MAP_LINKS : limit, render: 'auto' as const };
    const wait = { ms: request.timeout, signal: waitSignal(reply) };
    const { links, warnings } = await this.commands.execute(new MapSite(caller, plan, wait));
    const chosen = search ? searchLinks(links, search).slice(0, limit) : links;
    return {
      success: true,
      links: chosen.map((link) => ({ url: link.url, title: link.title ?? undefined })),
      warning: warnings?.join(' '),
    };
  }

  /** Without this the SDKs would show a bare 404 for search, extraction and the rest. */
  @ApiExcludeEndpoint()
  @SetMetadata(ACCESS, 'public')
  @All('/v2/*')
  unsupported(@Param('*') path: string): never {
    const name = /^[\w/-]{0,100}/.exec(path)?.[0] ?? '';
    throw new NotFound(
      `Feedlog does not support /v2/${name}. Of Firecrawl's API it has scrape, map, crawl and batch/scrape.`,
    );
  }
}
