import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { type Requesters, TaskJobs } from '../steps/task-jobs.js';
import { scrapeEntry } from '../tasks/task.decisions.js';
import type { ScrapeRequest } from '../tasks/task.events.js';
import { isUnfinished } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { Quota } from './quota.js';

export type { Requesters };

/**
 * Starts the task of an entry, which no user can see. Its id must not begin with `t`, as those of users' tasks do. Asking
 * again fetches nothing twice, adds the missing stages and, on demand, redoes what failed. Throws `StreamErased`.
 */
export class ScrapeEntry extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly page: Pick<ScrapeRequest, 'task' | 'url' | 'stages'>,
    readonly requesters: Requesters,
  ) {
    super();
  }
}

@CommandHandler(ScrapeEntry)
export class ScrapeEntryHandler implements ICommandHandler<ScrapeEntry> {
  constructor(
    private readonly tasks: Tasks,
    private readonly jobs: TaskJobs,
  ) {}

  async execute({ cause, page, requesters }: ScrapeEntry): Promise<void> {
    const { onDemand } = requesters;
    const request: ScrapeRequest = {
      ...page,
      subject: page.task,
      user: null,
      share: onDemand ? 'entries-on-demand' : 'new-entries',
      urlWithCredentials: null,
      render: 'auto',
      targetLanguage: null,
      webhook: null,
    };
    // The owner is stored first, so that the saga finds it when it queues the task's jobs.
    const before = await this.tasks.find(page.task);
    const isUnderWay = before !== undefined && isUnfinished(before);
    if (isUnderWay || scrapeEntry(before, request, onDemand).length > 0)
      await this.jobs.assign(before?.request ?? request, requesters, isUnderWay);
    await this.tasks.decide(page.task, cause, (task) => scrapeEntry(task, request, onDemand));
  }
}

/** Throws `OverQuota`, or `TooMany` if the user has no room for another unfinished task. */
export class CheckQuota extends Command<void> {
  constructor(readonly user: string) {
    super();
  }
}

@CommandHandler(CheckQuota)
export class CheckQuotaHandler implements ICommandHandler<CheckQuota> {
  constructor(private readonly quota: Quota) {}

  execute({ user }: CheckQuota): Promise<void> {
    return this.quota.check(user, 1);
  }
}

/** Takes erased users' names off the job queue. */
export class ForgetJobOwners extends Command<void> {
  constructor(readonly users: string[]) {
    super();
  }
}

@CommandHandler(ForgetJobOwners)
export class ForgetJobOwnersHandler implements ICommandHandler<ForgetJobOwners> {
  constructor(private readonly jobs: TaskJobs) {}

  execute({ users }: ForgetJobOwners): Promise<void> {
    return this.jobs.forget(users);
  }
}
