import { Injectable } from '@nestjs/common';
import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import { type Attempt, type Job, JobHandler } from '../../../platform/jobs/job.js';
import { FindUsersWithRules } from '../../reading/rule-runs/rule-run.queries.js';
import { RunRules } from '../../reading/subscriptions/run-rules.commands.js';

const KIND = 'rules';

function jobFor(user: string, cause: Cause): Job {
  return { kind: KIND, key: user, owner: user, payload: { user }, cause };
}

/** Runs one user's rules on their held entries. Each user has one job, so nobody waits behind another's backlog. */
@Injectable()
export class RulesJob extends JobHandler<{ user: string }> {
  readonly kind = KIND;
  override readonly slots = 16;
  override readonly backOffMs = [1000, 2000, 5000, 10_000, 30_000, 60_000, 300_000, 1_800_000];

  constructor(
    private readonly commands: CommandBus,
    private readonly queue: JobQueue,
  ) {
    super();
  }

  async run({ user }: { user: string }, { cause, signal }: Attempt): Promise<void> {
    const isDone = await abortable(this.commands.execute(new RunRules(user)).catch(unlessErased), signal);
    if (isDone === false) await this.queue.enqueue([jobFor(user, cause)]);
  }
}

/** What some events have changed: feeds with new entries, and users with new sources or with changed rules. */
export class QueueRuleRuns extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly changed: { feeds: number[]; subscribers: string[]; authors: string[] },
  ) {
    super();
  }
}

@CommandHandler(QueueRuleRuns)
export class QueueRuleRunsHandler implements ICommandHandler<QueueRuleRuns> {
  constructor(
    private readonly queries: QueryBus,
    private readonly queue: JobQueue,
  ) {}

  async execute({ cause, changed: { feeds, subscribers, authors } }: QueueRuleRuns): Promise<void> {
    const users = new Set([...authors, ...(await this.queries.execute(new FindUsersWithRules(feeds, subscribers)))]);
    if (users.size > 0) await this.queue.enqueue([...users].map((user) => jobFor(user, cause)));
  }
}
