import type { Provider } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { logger } from '../../../platform/telemetry/logger.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { type Attempt, JobHandler } from '../../../platform/jobs/job.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { CONNECTIONS_PER_HOST } from '../../../platform/outbound/outbound.js';
import { RunningWork } from '../tasks/running-work.js';
import { ALL_STAGE_NAMES } from '../stages/stages.js';
import { StepError } from '../common/step-error.js';
import { endStep, isAwaited, type Outcome, startStep, type TaskRound } from '../tasks/task.decisions.js';
import type { Failure, StepName } from '../tasks/task.events.js';
import type { Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { Steps } from './steps.js';
import { RequireRoom, StoreIfRoom } from '../../accounts/account/storage.commands.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';
import { userOfQueue } from './task-jobs.js';

/** A step fails rather than obey a longer Retry-After. */
const LONGEST_WAIT_MS = 15 * 60_000;
const CRASHED = { code: 'internal', message: 'Feedlog stopped during the last attempt at this step.' };
const FAULT = { code: 'internal', message: "Feedlog failed. Its log has the cause under this task's id." };

/** Runs one kind of step until its end is in the log. Each kind has its own slots, so a slow one holds up no other. */
export class StepJob extends JobHandler<TaskRound> {
  override readonly slots: number;
  /** One connection stays free for another user who wants the same host. */
  override readonly slotsPerResource = CONNECTIONS_PER_HOST - 1;
  override readonly backOffMs = [1000, 4000, 10_000];

  constructor(
    readonly kind: StepName,
    private readonly tasks: Tasks,
    private readonly steps: Steps,
    private readonly work: RunningWork,
    private readonly commands: CommandBus,
  ) {
    super();
    this.slots = kind === 'scrape' ? 32 : 8;
  }

  run(payload: TaskRound, attempt: Attempt): Promise<void> {
    const run = { ...payload, step: this.kind };
    return this.work.forTask(run.task, attempt.signal, async (signal) => {
      const started = await this.tasks.decide(run.task, attempt.cause, (task) => startStep(task, run));
      if (!isAwaited(started, run)) return;
      const end = (outcome: Outcome): Promise<unknown> =>
        this.tasks.decide(run.task, attempt.cause, (task) => endStep(task, run, outcome));
      const payers = [userOfQueue(attempt.owner)];
      try {
        await this.commands.execute(new RequireRoom(payers));
        const outcome = await this.outcomeOf(started, { ...attempt, signal });
        await ('result' in outcome ? this.commands.execute(new StoreIfRoom(payers, () => end(outcome))) : end(outcome));
      } catch (error) {
        if (!(error instanceof OverQuota)) throw error;
        await end({ failure: { code: 'over_quota', message: error.message } });
      }
    });
  }

  private async outcomeOf(task: Task, attempt: Attempt): Promise<Outcome> {
    if (attempt.number > this.backOffMs.length + 1) return { failure: CRASHED };
    try {
      return await this.steps.perform(task, this.kind, attempt);
    } catch (error) {
      return { failure: finalFailure(error, task.request.task, attempt) };
    }
  }
}

/** Throws instead when the job is to come back. */
function finalFailure(err: unknown, task: string, { signal, last }: Attempt): Failure {
  if (signal.aborted || isOutage(err) || err instanceof StreamErased) throw err;
  if (!(err instanceof StepError)) {
    logger.error({ err, task }, 'A step of a task failed');
    if (last) return FAULT;
    throw err;
  }
  const { code, message, retryable, retryAfterMs = 0 } = err as StepError;
  if (retryAfterMs > LONGEST_WAIT_MS) return { code, message };
  if (code === 'host_busy') throw Object.assign(err, { postponed: true });
  if (retryable && !last) throw err;
  return { code, message };
}

export const stepJobs: Provider[] = (['scrape', ...ALL_STAGE_NAMES] as const).map((step) => ({
  provide: `${step} job`,
  inject: [Tasks, Steps, RunningWork, CommandBus],
  useFactory: (tasks: Tasks, steps: Steps, work: RunningWork, commands: CommandBus) =>
    new StepJob(step, tasks, steps, work, commands),
}));
