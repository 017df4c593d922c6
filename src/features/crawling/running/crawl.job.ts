import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { StreamErased, unlessErased } from '../../../platform/event-log/event-log.js';
import { type Attempt, JobHandler, type RetryHint } from '../../../platform/jobs/job.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { logger } from '../../../platform/telemetry/logger.js';
import { TaskTooCostly } from '../../../platform/workers/worker-pool.js';
import { GetTaskState } from '../../scraping/for-crawls/crawl-task.queries.js';
import type { TaskView } from '../../scraping/tasks/task.contract.js';
import type { Failure } from '../../scraping/tasks/task.events.js';
import { completeIfDone, delayLeftMs, endCrawl, endPages, isRunning, startPages } from '../crawl/crawl.decisions.js';
import { type CrawlPage, type CrawlRequest, type EndedPage, taskOfPage } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';
import { LinkFollower } from './link-follower.js';
import { outcomeOf } from './page-outcome.js';
import { PageTasks } from './page-tasks.js';

export const CRAWL_JOB = 'crawl';

/** A run costs nearly the same for one ended page as for many, so it waits while the workers have enough left to do. */
const BATCH = { enoughUnfinished: 18, checkEveryMs: 40, checks: 12 };

const FAULT = { code: 'internal', message: "Feedlog failed. Its log has the cause under this crawl's id." };
const START_IS_SITEMAP = { outcome: 'skipped', code: 'not_a_page', message: 'The address holds a sitemap.' } as const;

type Finished = CrawlPage & { task: TaskView; ended: EndedPage };

/**
 * Takes a crawl one step on: it follows the links of the pages whose tasks have ended, and starts the next pages in their
 * places. It goes by the state of the crawl and of those tasks, so a run can be repeated or cut short at any point.
 */
@Injectable()
export class CrawlJob extends JobHandler<{ crawl: string }> {
  readonly kind = CRAWL_JOB;
  /** Reading a site's sitemaps can hold a slot for minutes, so there are enough for all of one user's crawls. */
  override readonly slots = 32;
  override readonly backOffMs = [1000, 4000];

  constructor(
    private readonly crawls: Crawls,
    private readonly tasks: PageTasks,
    private readonly links: LinkFollower,
    private readonly queries: QueryBus,
  ) {
    super();
  }

  async run({ crawl: id }: { crawl: string }, attempt: Attempt): Promise<void> {
    await this.advance(id, attempt)
      .catch((error: unknown) => this.fail(id, finalFailure(error, id, attempt), attempt))
      .catch(unlessErased);
  }

  private async advance(id: string, attempt: Attempt): Promise<void> {
    const { request, open, running } = await this.crawls.read(id, (crawl) => ({
      request: crawl.request,
      open: [...crawl.open.values()],
      running: isRunning(crawl),
    }));
    if (!running) return this.tasks.eraseOpen(id, attempt.cause);
    const tasks = await this.tasksOf(id, open, attempt.signal);
    // A crash may have come between starting these pages and creating their tasks.
    const withoutTask = open.filter((_, index) => !tasks[index]);
    await this.tasks.start(request, withoutTask, attempt.cause);
    const finished = open.flatMap((page, index): Finished[] => {
      const task = tasks[index];
      const outcome = task && outcomeOf(request, page.page, task);
      return outcome ? [{ ...page, task, ended: { page: page.page, ...outcome } }] : [];
    });
    if (finished.length > 0) await this.settle(request, finished, attempt);
    await this.startNext(request, attempt);
  }

  /** The tasks of the open pages, once a batch of them has ended, or about half a second has passed. */
  private async tasksOf(id: string, open: CrawlPage[], signal: AbortSignal): Promise<(TaskView | undefined)[]> {
    for (let checks = 1; ; checks++) {
      const tasks = await Promise.all(
        open.map(({ page }) => this.queries.execute(new GetTaskState(taskOfPage(id, page)))),
      );
      const unfinished = tasks.filter((task) => task?.status === 'pending' || task?.status === 'in_progress');
      if (unfinished.length <= BATCH.enoughUnfinished || checks === BATCH.checks) return tasks;
      await sleep(BATCH.checkEveryMs, undefined, { signal });
    }
  }

  /** Links are added before their page ends, or a crash in between would lose them. */
  private async settle(request: CrawlRequest, finished: Finished[], attempt: Attempt): Promise<void> {
    const { crawl: id, discovery } = request;
    let ended = finished.map((page) => page.ended);
    let failure = finished.find(({ task }) => task.error?.code === 'over_quota')?.task.error;
    // Until the first page has ended, it is the only one that was started.
    const first = finished.find(({ page }) => page === 0);
    if (discovery && first && (await this.links.followFirstSitemap(request, discovery, attempt))) {
      ended = [{ page: 0, ...START_IS_SITEMAP }];
    } else if (discovery && first?.task.error?.stage === 'scrape') {
      failure = first.task.error;
    } else if (discovery) {
      await (first
        ? this.links.followFirstPage(id, discovery, first, attempt)
        : this.links.follow(id, discovery, finished, attempt));
    }
    const ending = failure && ({ status: 'failed', error: { code: failure.code, message: failure.message } } as const);
    await this.crawls.decide(id, attempt.cause, (crawl) => [
      ...endPages(crawl, ended),
      ...(ending ? endCrawl(crawl, ending) : []),
    ]);
  }

  private async startNext(request: CrawlRequest, { cause }: Attempt): Promise<void> {
    const { crawl: id } = request;
    const waiting = await this.crawls.nextPages(id);
    if (waiting.length === 0) return void (await this.crawls.decide(id, cause, completeIfDone));
    const retryAfterMs = request.delayMs && (await this.crawls.read(id, (crawl) => delayLeftMs(crawl, Date.now())));
    if (retryAfterMs > 0)
      throw Object.assign(new Error('The crawl waits for its delay.'), { postponed: true, retryAfterMs });
    const { events } = await this.crawls.decide(id, cause, (crawl) => startPages(crawl, waiting));
    const pages = events.flatMap(({ type, data }) => (type === 'CrawlPagesStarted' ? data.pages : []));
    await this.tasks.start(request, pages, cause);
  }

  private async fail(id: string, error: Failure, { cause }: Attempt): Promise<void> {
    await this.tasks.stopCrawl(id, { status: 'failed', error }, cause);
  }
}

/** Throws instead when the job is to come back. */
function finalFailure(err: unknown, crawl: string, { signal, last }: Attempt): Failure {
  if (err instanceof TaskTooCostly) {
    return { code: 'too_complex', message: `A sitemap or a page's links could not be filtered. ${err.message}` };
  }
  if (!last || signal.aborted || isOutage(err) || err instanceof StreamErased || (err as RetryHint).postponed)
    throw err;
  logger.error({ err, crawl }, 'A crawl failed');
  return FAULT;
}
