import { isDeepStrictEqual } from 'node:util';
import { Conflict, Unprocessable } from '../../../platform/primitives/problems.js';
import type { StoredContent } from '../common/stored-content.js';
import type { StageName } from '../stages/stages.js';
import { IN_TARGET_LANGUAGE } from '../stages/translation/languages.js';
import type { Failure, TaskRef, ScrapeRequest, ScrapeRequested, StepName, TaskEvent } from './task.events.js';
import { inputsOf, isOpen, statusOf, stepsOf, type Task } from './task.js';

/** What a job is for. */
export interface TaskRound {
  task: string;
  round: number;
}

interface StepRun extends TaskRound {
  step: StepName;
}

/** A scrape's result is its `Content`. */
export type Outcome = { result: object } | { skipped: string } | { failure: Failure };

/** The status that a webhook answered with, or why it was given up. */
export type Delivery = { status: number } | Failure;

export const KEY_REUSED = 'Idempotency-Key: was already used for a different request';

function taskRef({ request: { task, subject } }: Task): TaskRef {
  return { task, subject };
}

/** The task is there already when a request is repeated under its idempotency key. */
export function requestScrape(task: Task | undefined, request: ScrapeRequested): TaskEvent[] {
  if (!task) return [{ type: 'ScrapeRequested', data: request }];
  // A repeat may come in through another node, and so with another origin.
  const comparable = ({ webhook, ...rest }: ScrapeRequest): object => ({
    ...rest,
    webhook: webhook?.url,
    draftSource: null,
  });
  if (!isDeepStrictEqual(comparable(task.request), comparable(request))) throw new Unprocessable(KEY_REUSED);
  return [];
}

export function retryTask(task: Task): TaskEvent[] {
  const status = statusOf(task);
  if (status !== 'failed') throw new Conflict(`Only a failed task can be retried, and this one is ${status}.`);
  return redo(task, failedSteps(task), { share: task.request.share });
}

export function scrapeEntry(task: Task | undefined, request: ScrapeRequest, retry: boolean): TaskEvent[] {
  if (!task) return requestScrape(task, request);
  const { share } = request;
  const missing = request.stages.filter((name) => !task.steps[name]);
  const stages = [...missing, ...dependants(task, missing)];
  const added: TaskEvent[] =
    missing.length > 0 ? [{ type: 'ProcessingStagesAdded', data: { ...taskRef(task), stages, share } }] : [];
  if (!retry) return added;
  // A stage may have been skipped for want of a translation provider or pair, which the operator has since added.
  const skipped = request.stages.filter((name) => {
    const { status, reason } = task.steps[name] ?? {};
    return status === 'skipped' && !reason?.startsWith(IN_TARGET_LANGUAGE) && !stages.includes(name);
  });
  const hasNewLink = task.steps.scrape.status === 'failed' && request.url !== task.request.url;
  return [
    ...added,
    ...redo(task, [...failedSteps(task), ...skipped], { share, ...(hasNewLink && { url: request.url }) }),
  ];
}

export function isAwaited(task: Task | undefined, { step, round }: StepRun): task is Task {
  return isOpen(task?.steps[step]) && task?.steps[step]?.round === round;
}

export function startStep(task: Task | undefined, run: StepRun): TaskEvent[] {
  const { step } = run;
  if (!isAwaited(task, run) || task.steps[step]?.status !== 'pending') return [];
  if (step === 'scrape') return [{ type: 'ScrapeStarted', data: taskRef(task) }];
  return [{ type: 'ProcessingStageStarted', data: { ...taskRef(task), stage: step } }];
}

/** A step ends once, however often its job ran. */
export function endStep(task: Task | undefined, run: StepRun, outcome: Outcome): TaskEvent[] {
  if (!isAwaited(task, run)) return [];
  const of = taskRef(task);
  if (run.step === 'scrape') {
    if ('failure' in outcome) return [{ type: 'ScrapeFailed', data: { ...of, ...outcome.failure } }];
    return [{ type: 'PageScraped', data: { ...of, content: (outcome as { result: StoredContent }).result } }];
  }
  const data = { ...of, stage: run.step };
  if ('failure' in outcome) return [{ type: 'ProcessingStageFailed', data: { ...data, ...outcome.failure } }];
  if ('skipped' in outcome) return [{ type: 'ProcessingStageSkipped', data: { ...data, reason: outcome.skipped } }];
  return [{ type: 'ProcessingStageCompleted', data: { ...data, result: outcome.result } }];
}

export function endWebhook(task: Task | undefined, round: number, attempts: number, delivery: Delivery): TaskEvent[] {
  if (!task || (task.notified ?? -1) >= round) return [];
  const data = { ...taskRef(task), round, attempts };
  if ('status' in delivery) return [{ type: 'WebhookDelivered', data: { ...data, ...delivery } }];
  return [{ type: 'WebhookFailed', data: { ...data, ...delivery } }];
}

function failedSteps(task: Task): StepName[] {
  return stepsOf(task).flatMap(([name, { status }]) => (status === 'failed' ? [name] : []));
}

function redo(task: Task, names: StepName[], changes: { share: string; url?: string }): TaskEvent[] {
  const steps = [...new Set([...names, ...dependants(task, names)])];
  return steps.length > 0 ? [{ type: 'TaskRetried', data: { ...taskRef(task), steps, ...changes } }] : [];
}

/** The stages that were skipped, or are about to be, perhaps for want of these steps' results. */
function dependants(task: Task, names: StepName[]): StageName[] {
  return stepsOf(task).flatMap(([name, step]) =>
    name !== 'scrape' &&
    (step.status === 'skipped' || isOpen(step)) &&
    inputsOf(task, name).some((input) => names.includes(input))
      ? [name]
      : [],
  );
}
