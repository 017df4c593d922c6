import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { FindRobotsRefusal, ReadWatchedPage, type WatchedItems } from '../../feeds/watching/watch.queries.js';
import { PageError } from '../fetching/page-error.js';
import { StepTools } from '../steps/step-tools.js';
import type { readWatchedPage } from './read-watched-page.js';

const READ_WATCHED_PAGE = {
  file: new URL('./read-watched-page.js', import.meta.url),
  name: 'readWatchedPage',
  seconds: 10,
};

@QueryHandler(FindRobotsRefusal)
export class FindRobotsRefusalHandler implements IQueryHandler<FindRobotsRefusal> {
  constructor(private readonly tools: StepTools) {}

  async execute({ url, signal }: FindRobotsRefusal): Promise<string | undefined> {
    try {
      await this.tools.fetcher.robots.check(url, signal);
      return undefined;
    } catch (error) {
      if (error instanceof PageError) return error.message;
      throw error;
    }
  }
}

@QueryHandler(ReadWatchedPage)
export class ReadWatchedPageHandler implements IQueryHandler<ReadWatchedPage> {
  constructor(private readonly workers: WorkerPool) {}

  async execute({ page, user, signal }: ReadWatchedPage): Promise<WatchedItems | { unreadable: string }> {
    // The host has no share here: one user's selector would use it up for all who read that host's feeds.
    const call = { ...READ_WATCHED_PAGE, owner: user, bytes: page.bytes.length, signal };
    try {
      return await abortable(this.workers.run<typeof readWatchedPage>(call, { ...page, now: Date.now() }), signal);
    } catch (error) {
      if (!(error instanceof TaskTooCostly)) throw error;
      return { unreadable: error.message };
    }
  }
}
