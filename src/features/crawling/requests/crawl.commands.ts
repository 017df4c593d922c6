import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { Settings } from '../../../platform/config/settings.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { takeCredentials } from '../../../platform/outbound/requests/http-request.js';
import { randomId, sha256 } from '../../../platform/primitives/ids.js';
import { Conflict, TooMany } from '../../../platform/primitives/problems.js';
import { WorkerPool } from '../../../platform/workers/worker-pool.js';
import { checkOptions, EraseTasks } from '../../scraping/for-crawls/crawl-task.commands.js';
import { CheckQuota } from '../../scraping/requests/entry-task.commands.js';
import type { TaskOptions } from '../../scraping/tasks/task.contract.js';
import { type CrawlErased, type CrawlRequest, crawlStream, taskOfPage } from '../crawl/crawl.events.js';
import { CrawlsModel } from '../crawl/crawl.projection.js';
import { Crawls } from '../crawl/crawls.js';
import { checkPatterns } from '../links/site-reader.js';
import { PageTasks } from '../running/page-tasks.js';
import { MAX_CONCURRENCY } from './crawl.contract.js';

const REQUESTS: RateLimit = { what: 'new crawls', perMinute: 60 };
const MAX_RUNNING = 20;
const RETRY_AFTER_SECONDS = 30;

export interface CrawlPlan extends Pick<CrawlRequest, 'discovery' | 'limit'> {
  /** The first page, or all pages of a batch. Only a first page may have credentials. */
  urls: string[];
  options: TaskOptions;
  concurrency?: number;
  delaySeconds?: number;
  formats?: string[];
}

/** Gives the crawl's id. The same plan under the same idempotency key gives the same crawl. */
export class StartCrawl extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly plan: CrawlPlan,
    readonly origin: string,
    readonly idempotencyKey?: string,
  ) {
    super();
  }
}

@CommandHandler(StartCrawl)
export class StartCrawlHandler implements ICommandHandler<StartCrawl> {
  /** One request of a user at a time, or several would each take the last place. */
  private readonly users = new KeyedLimiter(1);

  constructor(
    private readonly crawls: Crawls,
    private readonly docs: CrawlsModel,
    private readonly commands: CommandBus,
    private readonly workers: WorkerPool,
    private readonly limits: RateLimits,
    private readonly settings: Settings,
  ) {}

  async execute(command: StartCrawl): Promise<string> {
    const { caller, plan } = command;
    checkOptions(plan.options);
    await this.limits.take(REQUESTS, caller.actor);
    if (plan.discovery) await checkPatterns(this.workers, caller.actor, plan.discovery);
    await this.commands.execute(new CheckQuota(caller.actor));
    const request = crawlRequestOf(command);
    await this.users.run(caller.actor, async () => {
      await this.checkRoom(request);
      await this.crawls.create(caller, request, [request.url, ...plan.urls.slice(1)]).catch(unlessErased);
    });
    return request.crawl;
  }

  private async checkRoom({ user, crawl }: CrawlRequest): Promise<void> {
    if (!this.settings.RATE_LIMIT) return;
    const others = { user, _id: { $ne: crawl }, 'progress.status': 'in_progress' } as const;
    if ((await (await this.docs.model()).countDocuments(others)) < MAX_RUNNING) return;
    throw new TooMany(`The limit is ${MAX_RUNNING} running crawls. Wait for one, or cancel it.`, RETRY_AFTER_SECONDS);
  }
}

function crawlRequestOf({ caller: { actor: user }, plan, origin, idempotencyKey }: StartCrawl): CrawlRequest {
  const { urls, discovery, limit, concurrency = MAX_CONCURRENCY, delaySeconds = 0, formats = null } = plan;
  const { headers = null, webhook, ...options } = plan.options;
  const [given = ''] = urls;
  const url = new URL(given);
  const credentials = takeCredentials(url);
  return {
    crawl: idempotencyKey ? `c${sha256(JSON.stringify([user, idempotencyKey, plan])).slice(0, 24)}` : randomId('c'),
    user,
    url: credentials ? url.href : given,
    urlWithCredentials: credentials ? given : null,
    discovery,
    limit,
    concurrency: delaySeconds > 0 ? 1 : Math.min(concurrency, MAX_CONCURRENCY),
    delayMs: delaySeconds * 1000,
    options,
    headers,
    webhook: webhook ? { url: webhook, origin } : null,
    formats,
  };
}

/** Stops a crawl, and keeps the pages that have ended. Throws `Conflict` if it has completed or failed. */
export class CancelCrawl extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly crawl: string,
  ) {
    super();
  }
}

@CommandHandler(CancelCrawl)
export class CancelCrawlHandler implements ICommandHandler<CancelCrawl> {
  constructor(
    private readonly docs: CrawlsModel,
    private readonly tasks: PageTasks,
  ) {}

  async execute({ caller, crawl }: CancelCrawl): Promise<void> {
    await this.docs.owned(caller.actor, crawl);
    const { status } = await this.tasks.stopCrawl(crawl, { status: 'cancelled' }, caller);
    if (status !== 'cancelled') throw new Conflict(`The crawl has ${status}, so there is nothing to cancel.`);
  }
}

/** Stops a crawl, and erases it with its tasks. */
export class EraseCrawl extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly crawl: string,
  ) {
    super();
  }
}

@CommandHandler(EraseCrawl)
export class EraseCrawlHandler implements ICommandHandler<EraseCrawl> {
  constructor(
    private readonly docs: CrawlsModel,
    private readonly tasks: PageTasks,
    private readonly erasures: Erasures,
    private readonly commands: CommandBus,
  ) {}

  /** The crawl itself goes last. After a crash it is still listed, and erasing it again finishes the work. */
  async execute({ caller, crawl }: EraseCrawl): Promise<void> {
    await this.docs.owned(caller.actor, crawl);
    const { started } = await this.tasks.stopCrawl(crawl, { status: 'cancelled' }, caller);
    const tasks = Array.from({ length: started }, (_, page) => taskOfPage(crawl, page));
    await this.commands.execute(new EraseTasks(caller, tasks));
    const erased: CrawlErased = { type: 'CrawlErased', data: { crawl, streams: [crawlStream(crawl)] } };
    await this.erasures.begin(caller, erased);
  }
}
