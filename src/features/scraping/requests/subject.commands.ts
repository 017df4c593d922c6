import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { Quota } from './quota.js';
import { scrapeSubject } from '../tasks/task.decisions.js';
import type { StageName } from '../tasks/task.contract.js';
import type { ScrapeRequest } from '../tasks/task.events.js';
import { Tasks } from '../tasks/tasks.js';

export interface SubjectScrape {
  /** The task's id. It must not begin with `t`, as those of users' tasks do. */
  task: string;
  /** Comes back in each of the task's events. */
  subject: string;
  /** Without credentials. */
  url: string;
  stages: StageName[];
  /** Whose share of the workers it takes: a user's id, or a name for a kind of work. */
  share: string;
  /** Redoes what failed, and moves what still waits into this share's line. */
  retry: boolean;
}

/**
 * A task for another feature, which no user can see. Asking again fetches nothing twice, and adds the stages that are
 * missing. Throws `StreamErased` once an erasure has named the task's stream.
 */
export class ScrapeSubject extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly scrape: SubjectScrape,
  ) {
    super();
  }
}

@CommandHandler(ScrapeSubject)
export class ScrapeSubjectHandler implements ICommandHandler<ScrapeSubject> {
  constructor(private readonly tasks: Tasks) {}

  async execute({ cause, scrape: { retry, ...asked } }: ScrapeSubject): Promise<void> {
    const order: ScrapeRequest = {
      ...asked,
      user: null,
      urlWithCredentials: null,
      render: 'auto',
      targetLanguage: null,
      webhook: null,
    };
    await this.tasks.decide(order.task, cause, (task) => scrapeSubject(task, order, retry));
  }
}

/** Throws `TooMany` if the user's share of the workers has no room for another task. */
export class CheckShare extends Command<void> {
  constructor(readonly user: string) {
    super();
  }
}

@CommandHandler(CheckShare)
export class CheckShareHandler implements ICommandHandler<CheckShare> {
  constructor(private readonly quota: Quota) {}

  execute({ user }: CheckShare): Promise<void> {
    return this.quota.checkShare(user);
  }
}
