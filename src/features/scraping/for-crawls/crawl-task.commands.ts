import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { scrapeRequestOf } from '../requests/scrape-request.js';
import type { TaskOptions } from '../tasks/task.contract.js';
import { requestScrape } from '../tasks/task.decisions.js';
import { taskErased } from '../tasks/task.events.js';
import { Tasks } from '../tasks/tasks.js';

export { checkOptions } from '../requests/scrape-request.js';
export { crawlQueueOf } from '../steps/task-jobs.js';

const ERASURES_PER_APPEND = 250;

/** Starts the task of one page, unless it exists. The crawl answers for the user's limits. Throws `StreamErased`. */
export class StartCrawlTask extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly page: { crawl: string; user: string; task: string; url: string },
    readonly options: TaskOptions,
    /** For the addresses in a webhook. */
    readonly origin: string,
  ) {
    super();
  }
}

@CommandHandler(StartCrawlTask)
export class StartCrawlTaskHandler implements ICommandHandler<StartCrawlTask> {
  constructor(private readonly tasks: Tasks) {}

  async execute({ cause, page: { crawl, user, task, url }, options, origin }: StartCrawlTask): Promise<void> {
    const request = { ...scrapeRequestOf({ caller: { actor: user }, body: options, origin }, task, url), crawl };
    await this.tasks.decide(task, cause, (existing) => (existing ? [] : requestScrape(existing, request)));
  }
}

/** Erases tasks, whoever they belong to. */
export class EraseTasks extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly tasks: string[],
  ) {
    super();
  }
}

@CommandHandler(EraseTasks)
export class EraseTasksHandler implements ICommandHandler<EraseTasks> {
  constructor(private readonly erasures: Erasures) {}

  async execute({ cause, tasks }: EraseTasks): Promise<void> {
    for (let from = 0; from < tasks.length; from += ERASURES_PER_APPEND) {
      await this.erasures.begin(cause, ...tasks.slice(from, from + ERASURES_PER_APPEND).map(taskErased));
    }
  }
}
