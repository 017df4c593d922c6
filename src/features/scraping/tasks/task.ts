import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { type StageName, STAGES } from '../stages/stages.js';
import type { ScrapeRequest, StepName, TaskEvent } from './task.events.js';

export type TaskStatus = 'pending' | 'in_progress' | 'completed' | 'failed';

export interface Step {
  status: TaskStatus | 'skipped';
  /** The task's round in which it was asked for. Work begun for an earlier round no longer counts. */
  round: number;
  /** Why it was skipped or failed. */
  reason?: string;
  code?: string;
  /** Where its result is in the task's stream. Results can be far too big to keep in a state. */
  revision?: number;
}

export interface Task {
  request: ScrapeRequest;
  /** Where the source of the request's draft is in the task's stream. */
  draftRevision?: number;
  createdAt: string;
  /** When a step last changed. */
  updatedAt: string;
  /** Rises each time that the task is given more to do. */
  round: number;
  language: string | null;
  steps: { scrape: Step } & Partial<Record<StageName, Step>>;
  /** The last round whose webhook was delivered or given up. */
  notified: number | null;
}

export const taskAggregate: Aggregate<Task | undefined, TaskEvent> = { initial: () => undefined, evolve };

/** Gives a new state, so one that was handed out never changes. */
export function evolve(task: Task | undefined, event: Stamped<TaskEvent>): Task | undefined {
  const { type, data, at, revision } = event;
  if (type === 'ScrapeRequested') {
    const steps = { scrape: pending(0), ...Object.fromEntries(data.stages.map((name) => [name, pending(0)])) };
    const { draftSource, ...request } = data;
    const draft = draftSource !== undefined && { draftRevision: revision };
    return { request, createdAt: at, updatedAt: at, round: 0, language: null, steps, notified: null, ...draft };
  }
  if (!task) return undefined;
  const set = (name: StepName, step: Omit<Step, 'round'>): Task => {
    const round = task.steps[name]?.round ?? task.round;
    return { ...task, updatedAt: at, steps: { ...task.steps, [name]: { ...step, round } } };
  };
  const startRound = (names: StepName[], share: string, url = task.request.url): Task => {
    const round = task.round + 1;
    const steps = { ...task.steps, ...Object.fromEntries(names.map((name) => [name, pending(round)])) };
    return { ...task, request: { ...task.request, share, url }, updatedAt: at, round, steps };
  };
  switch (type) {
    case 'ScrapeStarted':
      return set('scrape', { status: 'in_progress' });
    case 'PageScraped':
      return { ...set('scrape', { status: 'completed', revision }), language: data.content.language };
    case 'ScrapeFailed':
      return set('scrape', { status: 'failed', code: data.code, reason: data.message });
    case 'ProcessingStageStarted':
      return set(data.stage, { status: 'in_progress' });
    case 'ProcessingStageCompleted':
      return set(data.stage, { status: 'completed', revision });
    case 'ProcessingStageSkipped':
      return set(data.stage, { status: 'skipped', reason: data.reason });
    case 'ProcessingStageFailed':
      return set(data.stage, { status: 'failed', code: data.code, reason: data.message });
    case 'ProcessingStagesAdded':
      return startRound(data.stages, data.share);
    case 'TaskRetried':
      return startRound(data.steps, data.share, data.url);
    case 'WebhookDelivered':
    case 'WebhookFailed':
      return { ...task, notified: data.round };
  }
}

function pending(round: number): Step {
  return { status: 'pending', round };
}

export function isOpen(step: Step | undefined): boolean {
  return step?.status === 'pending' || step?.status === 'in_progress';
}

export function stepsOf(task: Task): [StepName, Step][] {
  return Object.entries(task.steps) as [StepName, Step][];
}

export function statusOf(task: Task): TaskStatus {
  const { status } = task.steps.scrape;
  if (status === 'pending' || status === 'failed') return status;
  const steps = Object.values(task.steps);
  if (steps.some(isOpen)) return 'in_progress';
  return steps.some((step) => step.status === 'failed') ? 'failed' : 'completed';
}

/** The stages whose results a step works on. */
export function inputsOf({ language }: Task, name: StepName): StageName[] {
  return name === 'scrape' ? [] : ((STAGES[name].waitsFor?.(language) ?? []) as StageName[]);
}

/** The steps that have not ended, and have what they need. */
export function dueSteps(task: Task): [StepName, Step][] {
  const scraped = task.steps.scrape.status === 'completed';
  return stepsOf(task).filter(
    ([name, step]) =>
      isOpen(step) &&
      (name === 'scrape' || (scraped && !inputsOf(task, name).some((input) => isOpen(task.steps[input])))),
  );
}

export function isUnfinished(task: Task): boolean {
  const status = statusOf(task);
  return status === 'pending' || status === 'in_progress';
}

export function isWebhookDue(task: Task): boolean {
  return task.request.webhook !== null && task.notified !== task.round && !isUnfinished(task);
}
