import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Attempt } from '../../../platform/jobs/job.js';
import { MINUTE_MS } from '../../../platform/primitives/durations.js';
import { WorkerPool } from '../../../platform/workers/worker-pool.js';
import { crawlQueueOf } from '../../scraping/for-crawls/crawl-task.commands.js';
import { GetPageLinks, GetTaskState } from '../../scraping/for-crawls/crawl-task.queries.js';
import { addPages, recordSitemap, redirectPage, wantsPages } from '../crawl/crawl.decisions.js';
import { type CrawlPage, type CrawlRequest, type Discovery, taskOfPage } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';
import type { Selection } from '../links/scope.contract.js';
import { mayHoldSitemap, SiteReader, wholeSite } from '../links/site-reader.js';

/** A sitemap that asks for a longer wait is given up. */
const LONGEST_WAIT_MS = 15 * MINUTE_MS;
/** Bounds the time that one decision holds the main thread. */
const PAGES_PER_DECISION = 2000;

/** Gives a crawl the pages that its pages link to, and those that its site's sitemaps list. */
@Injectable()
export class LinkFollower {
  constructor(
    private readonly crawls: Crawls,
    private readonly queries: QueryBus,
    private readonly workers: WorkerPool,
  ) {}

  /** Adds the pages of the sitemap at the crawl's first address. False if that holds none. */
  async followFirstSitemap({ crawl, url }: CrawlRequest, discovery: Discovery, attempt: Attempt): Promise<boolean> {
    const task = await this.queries.execute(new GetTaskState(taskOfPage(crawl, 0), 'data'));
    return task !== undefined && mayHoldSitemap(task) && this.readSitemaps(crawl, discovery, attempt, url);
  }

  /** The first page decides the site, so the sitemaps are read only now. Pages are added in the order of their depths. */
  async followFirstPage(id: string, discovery: Discovery, first: CrawlPage, attempt: Attempt): Promise<void> {
    const scraped = await this.queries.execute(new GetPageLinks(taskOfPage(id, 0)));
    if (scraped) await this.crawls.decide(id, attempt.cause, (crawl) => redirectPage(crawl, 0, scraped.url));
    if (discovery.sitemapDepth === 0) await this.readSitemaps(id, discovery, attempt);
    await this.follow(id, discovery, [first], attempt);
    if (discovery.sitemapDepth === 1) await this.readSitemaps(id, discovery, attempt);
  }

  async follow(id: string, discovery: Discovery, pages: CrawlPage[], attempt: Attempt): Promise<void> {
    if (discovery.sitemap === 'only') return;
    for (const depth of new Set(pages.map((page) => page.depth))) {
      if (!(await this.crawls.read(id, (crawl) => wantsPages(crawl, depth + 1)))) continue;
      const tasks = pages.flatMap((page) => (page.depth === depth ? taskOfPage(id, page.page) : []));
      const scraped = await Promise.all(tasks.map((task) => this.queries.execute(new GetPageLinks(task))));
      const urls = new Set(scraped.flatMap((page) => page?.links.map(({ url }) => url) ?? []));
      const site = await this.siteOf(id, discovery, attempt.signal);
      await this.add(id, depth + 1, await site.select([...urls].map((url) => ({ url, title: null }))), attempt);
    }
  }

  /** With `only`, it starts from that sitemap. Says whether there was any. A temporary error is thrown, for another attempt. */
  private async readSitemaps(id: string, discovery: Discovery, attempt: Attempt, only?: string): Promise<boolean> {
    const depth = only ? 0 : discovery.sitemapDepth;
    const hasRoom = (): Promise<boolean> => this.crawls.read(id, (crawl) => wantsPages(crawl, depth));
    if (discovery.sitemap === 'skip' || !(await hasRoom())) return false;
    let hasAny = false;
    for await (const sitemap of (await this.siteOf(id, discovery, attempt.signal)).sitemaps(only)) {
      const { url, pages, problem = null, error } = sitemap;
      if (error?.retryable && !attempt.last && (error.retryAfterMs ?? 0) <= LONGEST_WAIT_MS) throw error;
      if (only && !hasAny && !sitemap.exists) return false;
      hasAny = true;
      await this.crawls.decide(id, attempt.cause, (crawl) =>
        recordSitemap(crawl, { url, pages: pages.length, problem }),
      );
      await this.add(id, depth, sitemap, attempt);
      if (!(await hasRoom())) break;
    }
    return hasAny;
  }

  async siteOf(id: string, discovery: Discovery, signal?: AbortSignal): Promise<SiteReader> {
    const { request, landed, startsAtSitemap } = await this.crawls.read(id, (crawl) => ({ ...crawl }));
    const scope = startsAtSitemap ? wholeSite(discovery) : discovery;
    const [start, headers] = [request.urlWithCredentials ?? request.url, request.headers ?? undefined];
    const owner = crawlQueueOf(request.user);
    return new SiteReader(this.queries, this.workers, { scope, start, landed, headers, owner, signal });
  }

  private async add(id: string, depth: number, { pages, disallowed }: Selection, { cause }: Attempt): Promise<void> {
    for (let from = 0; from === 0 || from < pages.length; from += PAGES_PER_DECISION) {
      const part = { pages: pages.slice(from, from + PAGES_PER_DECISION), disallowed: from === 0 ? disallowed : [] };
      await this.crawls.decide(id, cause, (crawl) => addPages(crawl, depth, part));
    }
  }
}
