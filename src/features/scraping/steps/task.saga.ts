import { Injectable } from '@nestjs/common';
import { Command, CommandHandler, type ICommand, type ICommandHandler } from '@nestjs/cqrs';
import { causedBy, type Recorded } from '../../../platform/event-log/event.js';
import { LogSaga } from '../../../platform/sagas/log-saga.js';
import { type StepName, TASK_PROGRESS, type TaskErased, type TaskEvent } from '../tasks/task.events.js';
import { dueSteps, inputsOf, isWebhookDue, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { WEBHOOK } from '../webhooks/webhook.job.js';
import { type DueJob, TaskJobs } from './task-jobs.js';

type Handled = TaskEvent | TaskErased;

/** Queues the work that these events of one task made due, and that is still due now. So a replay repeats nothing. */
export class ContinueTask extends Command<void> {
  constructor(readonly events: Recorded<TaskEvent>[]) {
    super();
  }
}

/** Removes the jobs of erased tasks. */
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
    private readonly jobs: TaskJobs,
  ) {}

  async execute({ events }: ContinueTask): Promise<void> {
    const last = events.at(-1);
    const task = last && (await this.tasks.find(last.data.task));
    if (!task) return;
    const due: DueJob[] = dueSteps(task).flatMap(([step, { round }]) => {
      const event = events.findLast((each) => leadsTo(task, each, step));
      return event ? { kind: step, round, cause: causedBy(event) } : [];
    });
    if (isWebhookDue(task)) due.push({ kind: WEBHOOK, round: task.round, cause: causedBy(last) });
    await this.jobs.enqueue(task.request, due);
  }
}

@CommandHandler(DropJobs)
export class DropJobsHandler implements ICommandHandler<DropJobs> {
  constructor(private readonly jobs: TaskJobs) {}

  execute({ tasks }: DropJobs): Promise<void> {
    return this.jobs.drop(tasks);
  }
}

/**
 * Whether this event can make `step` due. Other events must not queue the step: a job that is queued while it runs is
 * run again at once, with no back-off.
 */
function leadsTo(task: Task, { type, data }: TaskEvent, step: StepName): boolean {
  const requested = type === 'TaskRetried' ? data.steps : type === 'ProcessingStagesAdded' ? data.stages : undefined;
  if (requested) return requested.includes(step);
  if ('stage' in data) return inputsOf(task, step).includes(data.stage);
  return type === (step === 'scrape' ? 'ScrapeRequested' : 'PageScraped');
}
