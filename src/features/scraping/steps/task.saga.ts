import { Injectable } from '@nestjs/common';
import { Command, CommandHandler, type ICommand, type ICommandHandler } from '@nestjs/cqrs';
import { causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import type { Job } from '../../../platform/jobs/job.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { LogSaga } from '../../../platform/sagas/log-saga.js';
import { STAGE_NAMES } from '../stages/stages.js';
import { type StepName, TASK_PROGRESS, type TaskErased, type TaskEvent } from '../tasks/task.events.js';
import { dueSteps, inputsOf, isWebhookDue, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { WEBHOOK } from '../webhooks/webhook.job.js';

type Handled = TaskEvent | TaskErased;

/** Queues the work that these events of one task made due, and that is still due now. So a replay repeats nothing. */
export class ContinueTask extends Command<void> {
  constructor(readonly events: Recorded<TaskEvent>[]) {
    super();
  }
}

/** Those of erased tasks, which would otherwise stay until they fall due. */
export class DropJobs extends Command<void> {
  constructor(readonly tasks: string[]) {
    super();
  }
}

/** Takes a task from its request to its page, from there to its stages, and from their end to its webhook. */
@Injectable()
export class TaskSaga extends LogSaga<Handled> {
  readonly name = 'scraping';
  readonly types = [...TASK_PROGRESS, 'TaskErased'] as const;

  protected commandsFor(events: Recorded<Handled>[]): ICommand[] {
    const progress = events.filter((event) => event.type !== 'TaskErased');
    return [progress.length > 0 ? new ContinueTask(progress) : new DropJobs(events.map(({ data }) => data.task))];
  }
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
      resource: address && sha256(`${share} ${new URL(address).host}`).slice(0, 16),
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

@CommandHandler(DropJobs)
export class DropJobsHandler implements ICommandHandler<DropJobs> {
  constructor(private readonly queue: JobQueue) {}

  async execute({ tasks }: DropJobs): Promise<void> {
    const kinds = ['scrape', ...STAGE_NAMES, WEBHOOK];
    const ids = tasks.flatMap((task) => kinds.map((kind) => new RegExp(`^${kind}:${task}:`)));
    await this.queue.rows.deleteMany({ _id: { $in: ids } });
  }
}

/** Queueing a job that is running would make it run again at once, with no back-off. */
function leadsTo(task: Task, { type, data }: TaskEvent, step: StepName): boolean {
  const asked = type === 'TaskRetried' ? data.steps : type === 'ProcessingStagesAdded' ? data.stages : undefined;
  if (asked) return asked.includes(step);
  if ('stage' in data) return inputsOf(task, step).includes(data.stage);
  return type === (step === 'scrape' ? 'ScrapeRequested' : 'PageScraped');
}
