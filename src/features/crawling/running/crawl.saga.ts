import { Injectable } from '@nestjs/common';
import { Command, CommandHandler, type ICommand, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { type Cause, causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import { LogSaga } from '../../../platform/sagas/log-saga.js';
import { crawlQueueOf } from '../../scraping/for-crawls/crawl-task.commands.js';
import { GetTaskState } from '../../scraping/for-crawls/crawl-task.queries.js';
import type { TaskErased, TaskEvent } from '../../scraping/tasks/task.events.js';
import { isRunning } from '../crawl/crawl.decisions.js';
import { type CrawlEvent, pageOfTask } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';
import { CRAWL_JOB } from './crawl.job.js';
import { PageTasks } from './page-tasks.js';

const TYPES = [
  'CrawlRequested',
  'CrawlEnded',
  'PageScraped',
  'ScrapeFailed',
  'ProcessingStageCompleted',
  'ProcessingStageSkipped',
  'ProcessingStageFailed',
  'TaskErased',
] as const;

type Handled = Extract<CrawlEvent | TaskEvent | TaskErased, { type: (typeof TYPES)[number] }>;

/** Queues a crawl's job if these events left it something to do, and the crawl still needs it. So a replay repeats nothing. */
export class ContinueCrawl extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly crawl: string,
    readonly events: Handled[],
  ) {
    super();
  }
}

/** Wakes a crawl when it is requested or stopped, and when a task of it ends. */
@Injectable()
export class CrawlSaga extends LogSaga<Handled> {
  readonly name = 'crawling';
  readonly types = TYPES;

  /** Tasks that belong to no crawl share the partition without a name. */
  protected override partitionOf(event: Recorded): string {
    const { data } = event as Recorded<Handled>;
    return 'crawl' in data ? data.crawl : (pageOfTask(data.task)?.crawl ?? '');
  }

  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const last = events.at(-1);
    const crawl = last && this.partitionOf(last);
    return crawl ? [new ContinueCrawl(causedBy(last), crawl, events)] : [];
  }
}

@CommandHandler(ContinueCrawl)
export class ContinueCrawlHandler implements ICommandHandler<ContinueCrawl> {
  constructor(
    private readonly crawls: Crawls,
    private readonly tasks: PageTasks,
    private readonly queue: JobQueue,
    private readonly queries: QueryBus,
  ) {}

  async execute(command: ContinueCrawl): Promise<void> {
    await this.wake(command).catch(unlessErased);
  }

  private async wake({ cause, crawl, events }: ContinueCrawl): Promise<void> {
    // The job of a crawl that was stopped may be waiting out a delay.
    if (events.some(({ type }) => type === 'CrawlEnded')) await this.queue.retry(`${CRAWL_JOB}:${crawl}`);
    const user = await this.crawls.read(
      crawl,
      (state) => (isRunning(state) || state.open.size > 0) && state.request.user,
    );
    if (!user) return;
    const erased = events.flatMap(({ type, data }) =>
      type === 'TaskErased' ? (pageOfTask(data.task)?.page ?? []) : [],
    );
    if (erased.length > 0) await this.tasks.endAsErased(crawl, erased, cause);
    else if (!(await this.hasWork(events))) return;
    await this.queue.enqueue([{ kind: CRAWL_JOB, key: crawl, owner: crawlQueueOf(user), payload: { crawl }, cause }]);
  }

  /** The end of a step is no news to the crawl while the task has others. */
  private async hasWork(events: Handled[]): Promise<boolean> {
    for (const { data } of events.toReversed()) {
      if ('crawl' in data) return true;
      const task = await this.queries.execute(new GetTaskState(data.task));
      if (task?.status !== 'in_progress') return true;
    }
    return false;
  }
}
