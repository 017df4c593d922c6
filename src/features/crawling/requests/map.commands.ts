import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { CapacityLimiter } from '../../../platform/concurrency/capacity-limiter.js';
import type { Caller } from '../../../platform/http/access.js';
import { Unavailable, Unprocessable } from '../../../platform/primitives/problems.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { RequestScrapes } from '../../scraping/requests/task.commands.js';
import { WaitForTask } from '../../scraping/requests/task.queries.js';
import type { TaskOptions, TaskView } from '../../scraping/tasks/task.contract.js';
import type { Link, Scope, Selection, SitemapMode } from '../links/scope.contract.js';
import { checkPatterns, mayHoldSitemap, SiteReader } from '../links/site-reader.js';
import type { SiteMap } from './crawl.contract.js';

/** With any other error the site is out of reach, and its sitemaps would be too. */
const SITE_ANSWERED =
  /^(?:http_status|not_a_page|robots_disallowed|consent_required|too_large|too_complex|(?:browser|pdf)_\w+)$/;
const MAX_WARNINGS = 20;

export interface MapPlan extends Pick<TaskOptions, 'render' | 'headers'> {
  url: string;
  scope: Scope;
  sitemap: SitemapMode;
  limit: number;
}

/** Lists a site's pages, from the links of one page and from sitemaps. After `ms` it gives what it has, with a warning. */
export class MapSite extends Command<SiteMap> {
  constructor(
    readonly caller: Caller,
    readonly plan: MapPlan,
    readonly wait: { ms: number; signal: AbortSignal },
  ) {
    super();
  }
}

/** The links of a map, each page once. A later link may bring the title that an earlier one lacked. */
class Findings {
  readonly links = new Map<number, Link>();
  readonly warnings: string[] = [];

  constructor(private readonly limit: number) {}

  get isFull(): boolean {
    return this.links.size >= this.limit;
  }

  add({ pages }: Selection): void {
    for (const { key, url, title } of pages) {
      const known = this.links.get(key);
      if (known) known.title ??= title;
      else if (!this.isFull) this.links.set(key, { url, title });
    }
  }
}

@CommandHandler(MapSite)
export class MapSiteHandler implements ICommandHandler<MapSite> {
  /** Each may hold a sitemap of 50 MiB. */
  private readonly running = new CapacityLimiter({ what: 'maps', total: 16, each: 8 });

  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly workers: WorkerPool,
  ) {}

  async execute({ caller, plan, wait }: MapSite): Promise<SiteMap> {
    const [found, deadline] = [new Findings(plan.limit), AbortSignal.timeout(wait.ms)];
    const release = this.running.take(caller.actor);
    try {
      await checkPatterns(this.workers, caller.actor, plan.scope);
      await this.find(caller, plan, found, { ms: wait.ms, signal: AbortSignal.any([wait.signal, deadline]) });
    } catch (error) {
      if (wait.signal.aborted) throw new Unavailable('The map was interrupted.');
      if (error instanceof TaskTooCostly) found.warnings.unshift(`Some links could not be filtered. ${error.message}`);
      else if (error === deadline.reason) found.warnings.unshift(`The map was stopped after ${wait.ms / 1000} s.`);
      else throw error;
    } finally {
      release();
    }
    const [links, warnings] = [[...found.links.values()], found.warnings.slice(0, MAX_WARNINGS)];
    if (links.length === 0 && warnings.length > 0) throw new Unprocessable(`url: ${warnings.join(' ')}`);
    return { links, ...(warnings.length > 0 && { warnings }) };
  }

  private async find(caller: Caller, plan: MapPlan, found: Findings, wait: MapSite['wait']): Promise<void> {
    const task = await this.scrape(caller, plan, wait);
    const { url, data, error } = task;
    const given = plan.sitemap !== 'skip' && mayHoldSitemap(task) ? url : undefined;
    const { scope, headers } = plan;
    const [page, owner, { signal }] = [data?.content, caller.actor, wait];
    const visit = { scope, start: plan.url, landed: page?.url ?? url, headers, owner, signal };
    const site = new SiteReader(this.queries, this.workers, visit);
    if (page && !given && plan.sitemap !== 'only') {
      const links = (page.metadata?.links ?? []).map((link) => ({ url: link.url, title: link.text || null }));
      found.add(await site.select([{ url: page.url, title: page.title }, ...links]));
    }
    if (error && !given) found.warnings.push(`The page could not be scraped. ${error.message}`);
    if (plan.sitemap === 'skip' || found.isFull || (error && !SITE_ANSWERED.test(error.code))) return;
    let hasSitemap = false;
    for await (const sitemap of site.sitemaps(given)) {
      hasSitemap = true;
      found.add(sitemap);
      if (sitemap.problem) found.warnings.push(`${sitemap.url}: ${sitemap.problem}`);
      if (found.isFull) return;
    }
    if (plan.sitemap === 'only' && !hasSitemap) found.warnings.push('The site has no sitemap.');
  }

  private async scrape(caller: Caller, { url, render, headers }: MapPlan, wait: MapSite['wait']): Promise<TaskView> {
    const body = { urls: [url], render, headers, stages: [] };
    const [id = ''] = await this.commands.execute(new RequestScrapes(caller, body, '', undefined));
    // The signal ends the wait, so that running out of time looks the same at every step.
    const task = await this.queries.execute(new WaitForTask(caller.actor, id, '', { ...wait, ms: 2 * wait.ms }));
    wait.signal.throwIfAborted();
    return task;
  }
}
