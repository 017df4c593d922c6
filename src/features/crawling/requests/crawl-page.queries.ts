import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { PAGE_CHARACTERS } from '../../../platform/history/history.js';
import { decodeToken, encodeToken, type Page } from '../../../platform/http/fields.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { GetTask } from '../../scraping/requests/task.queries.js';
import type { TaskView } from '../../scraping/tasks/task.contract.js';
import { type CrawlPageDoc, CrawlPagesModel } from '../crawl/crawl-page.projection.js';
import { taskOfPage } from '../crawl/crawl.events.js';
import { CrawlsModel } from '../crawl/crawl.projection.js';
import type { CrawlTasksQuery } from './crawl.contract.js';

/** Results can be large, so only a few are read ahead of the check on a page's size. */
const TASKS_AT_ONCE = { withData: 4, without: 200 };
const MAX_PROBLEMS = 10_000;

/** In the order in which their pages were found. A task that has been erased is left out. */
export class ListCrawlTasks extends Query<Page<TaskView>> {
  constructor(
    readonly user: string,
    readonly crawl: string,
    readonly query: CrawlTasksQuery,
    readonly origin: string,
  ) {
    super();
  }
}

@QueryHandler(ListCrawlTasks)
export class ListCrawlTasksHandler implements IQueryHandler<ListCrawlTasks> {
  constructor(
    private readonly crawls: CrawlsModel,
    private readonly pages: CrawlPagesModel,
    private readonly queries: QueryBus,
  ) {}

  async execute(request: ListCrawlTasks): Promise<Page<TaskView>> {
    const { user, crawl, query } = request;
    const { status, limit, cursor, include } = query;
    await this.crawls.owned(user, crawl);
    const after = cursor ? decodeToken('cursor', z.number(), cursor) : -1;
    const statuses: CrawlPageDoc['status'][] = status ? [status] : ['in_progress', 'completed', 'failed'];
    const model = await this.pages.model();
    const docs = await model
      .find({ crawl, status: { $in: statuses }, page: { $gt: after } }, { page: 1 })
      .sort({ page: 1 })
      .limit(limit + 1)
      .lean();
    const items: TaskView[] = [];
    const step = TASKS_AT_ONCE[include ? 'withData' : 'without'];
    let [taken, characters] = [0, 0];
    while (taken < Math.min(docs.length, limit) && characters < PAGE_CHARACTERS) {
      const some = docs.slice(taken, Math.min(taken + step, limit));
      const tasks = (await Promise.all(some.map(({ page }) => this.taskOf(request, page)))).flat();
      items.push(...tasks);
      taken += some.length;
      if (include) characters += JSON.stringify(tasks).length;
    }
    return { items, next: taken < docs.length ? encodeToken(docs[taken - 1]?.page) : null };
  }

  private taskOf({ user, crawl, origin, query: { include } }: ListCrawlTasks, page: number): Promise<TaskView | []> {
    return this.queries
      .execute(new GetTask(user, taskOfPage(crawl, page), origin, { include }))
      .catch((error: unknown): [] => {
        if (!(error instanceof NotFound)) throw error;
        return [];
      });
  }
}

export interface CrawlProblems {
  failed: { task: string; url: string; code: string; message: string; at: string }[];
  /** The addresses that robots.txt forbids. */
  disallowed: string[];
}

/** The first 10,000 pages that failed or were forbidden. */
export class GetCrawlProblems extends Query<CrawlProblems> {
  constructor(
    readonly user: string,
    readonly crawl: string,
  ) {
    super();
  }
}

@QueryHandler(GetCrawlProblems)
export class GetCrawlProblemsHandler implements IQueryHandler<GetCrawlProblems> {
  constructor(
    private readonly crawls: CrawlsModel,
    private readonly pages: CrawlPagesModel,
  ) {}

  async execute({ user, crawl }: GetCrawlProblems): Promise<CrawlProblems> {
    await this.crawls.owned(user, crawl);
    const model = await this.pages.model();
    const docs = await model
      .find({ crawl, status: { $in: ['disallowed', 'failed', 'skipped'] } })
      .or([{ status: { $ne: 'skipped' } }, { 'error.code': 'robots_disallowed' }])
      .sort({ page: 1 })
      .limit(MAX_PROBLEMS)
      .lean();
    const problems: CrawlProblems = { failed: [], disallowed: [] };
    for (const { page, url, error } of docs) {
      if (!error || error.code === 'robots_disallowed') problems.disallowed.push(url);
      else problems.failed.push({ task: taskOfPage(crawl, page), url, ...error });
    }
    return problems;
  }
}
