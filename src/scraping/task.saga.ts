import { Injectable } from '@nestjs/common';
import { Command, CommandHandler, type ICommand, type ICommandHandler, Saga } from '@nestjs/cqrs';
import { map, type Observable, toArray } from 'rxjs';
import { causedBy, type Recorded } from '../event-log/event.js';
import { JobQueue } from '../jobs/job-queue.js';
import type { Job } from '../jobs/job.js';
import { sha256 } from '../kernel/ids.js';
import { LogSaga } from '../projections/log-saga.js';
import type { StepName, TaskEvent } from './task.events.js';
import { dueSteps, inputsOf, isWebhookDue, type Task } from './task.js';
import { Tasks } from './tasks.js';
import { WEBHOOK } from './webhooks/webhook.job.js';

/** Queues the work that these events of one task made due, and that is still due now. So a replay repeats nothing. */
export class ContinueTask extends Command<void> {
  constructor(readonly events: Recorded<TaskEvent>[]) {
    super();
  }
}

/** Takes a task from its request to its page, from there to its stages, and from their end to its webhook. */
@Injectable()
export class TaskSaga extends LogSaga<TaskEvent> {
  readonly name = 'scraping';
  readonly types = [
    'ScrapeRequested',
    'PageScraped',
    'ScrapeFailed',
    'ProcessingStagesAdded',
    'ProcessingStageCompleted',
    'ProcessingStageSkipped',
    'ProcessingStageFailed',
    'TaskRetried',
  ] as const;

  @Saga()
  readonly react = (events: Observable<Recorded<TaskEvent>>): Observable<ICommand> =>
    events.pipe(
      toArray(),
      map((all) => new ContinueTask(all)),
    );
}

@CommandHandler(ContinueTask)
export class ContinueTaskHandler implements ICommandHandler<ContinueTask> {
  constructor(
    private readonly tasks: Tasks,
    private readonly queue: JobQueue,
  ) {}

  async execute({ events }: ContinueTask): Promise<void> {
    const last = events.at(-1);
    const task = last && (await this.tasks.find(last.data.task));
    if (!task) return;
    const { task: id, share, url, webhook } = task.order;
    const job = (kind: string, round: number, cause: Recorded, address?: string): Job => ({
      kind,
      key: `${id}:${round}`,
      owner: share,
      lane: address && sha256(`${share} ${new URL(address).host}`).slice(0, 16),
      payload: { task: id, round },
      cause: causedBy(cause),
    });
    const jobs = dueSteps(task).flatMap(([step, { round }]) => {
      const cause = events.findLast((event) => leadsTo(task, event, step));
      return cause ? job(step, round, cause, step === 'scrape' ? url : undefined) : [];
    });
    if (isWebhookDue(task)) jobs.push(job(WEBHOOK, task.round, last, webhook?.url));
    await this.queue.enqueue(jobs);
  }
}

/** Queueing a job that is running would make it run again at once, with no back-off. */
function leadsTo(task: Task, { type, data }: TaskEvent, step: StepName): boolean {
  const asked = type === 'TaskRetried' ? data.steps : type === 'ProcessingStagesAdded' ? data.stages : undefined;
  if (asked) return asked.includes(step);
  if ('stage' in data) return inputsOf(task, step).includes(data.stage);
  return type === (step === 'scrape' ? 'ScrapeRequested' : 'PageScraped');
}
