import type { Erasure, Event, EventKinds } from '../../../platform/event-log/event.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import type { ScreenshotOptions } from '../common/screenshot.js';
import type { StoredContent } from '../common/stored-content.js';
import type { StageName } from '../stages/stages.js';

export type StepName = 'scrape' | StageName;

export interface TaskRef {
  task: string;
  /** The stored mark of an entry's task, which repeats its id. Null for a user's own task. */
  subject: string | null;
}

export interface ScrapeRequest extends TaskRef {
  /** Null for an entry's task, which outlives accounts. */
  user: string | null;
  /** The stored name for its job queue: the user's id, or for an entry a kind of work. See `TaskJobs`. */
  share: string;
  /** Without credentials. */
  url: string;
  /** The address as it was given, if it held credentials. */
  urlWithCredentials: string | null;
  render: 'auto' | 'always' | 'never';
  stages: StageName[];
  targetLanguage: string | null;
  /** `origin` is where the request came in, for the addresses of the results. */
  webhook: { url: string; origin: string } | null;
  /** The content is all that the page shows, and not only its main part. */
  wholePage?: true;
  /** The content also holds the document. */
  rawHtml?: true;
  /** The crawl that it is a page of. */
  crawl?: string;
  /** The webhook also gets the results. */
  webhookData?: true;
  /** For the origin of `url` only. */
  headers?: Record<string, string>;
  screenshot?: ScreenshotOptions;
  /** The user sent the document, so nothing is fetched. The hash tells a repeated request from a different one. */
  draft?: { type: 'html' | 'text'; hash: string };
}

/** A draft's source can be large, so it is in the event only, and not in a task's state. */
export type ScrapeRequested = ScrapeRequest & { draftSource?: string };

export interface Failure {
  code: string;
  message: string;
}

/** In `task-ID`. */
export type TaskEvent =
  | Event<'ScrapeRequested', ScrapeRequested>
  | Event<'ScrapeStarted', TaskRef>
  | Event<'PageScraped', TaskRef & { content: StoredContent }>
  | Event<'ScrapeFailed', TaskRef & Failure>
  | Event<'ProcessingStagesAdded', TaskRef & { stages: StageName[]; share: string }>
  | Event<'ProcessingStageStarted', TaskRef & { stage: StageName }>
  | Event<'ProcessingStageCompleted', TaskRef & { stage: StageName; result: object }>
  | Event<'ProcessingStageSkipped', TaskRef & { stage: StageName; reason: string }>
  | Event<'ProcessingStageFailed', TaskRef & Failure & { stage: StageName }>
  // `url` replaces the request's, when an entry's link has changed since its scrape failed.
  | Event<'TaskRetried', TaskRef & { steps: StepName[]; share: string; url?: string }>
  | Event<'WebhookDelivered', TaskRef & { round: number; attempts: number; status: number }>
  | Event<'WebhookFailed', TaskRef & Failure & { round: number; attempts: number }>;

export type TaskErased = Erasure<'TaskErased', { task: string }>;

/** In `idempotency-HASH`, with the user as its actor. It holds only ids, so an erased task leaves nothing here. */
export type IdempotencyKeyClaimed = Event<'IdempotencyKeyClaimed', { tasks: string[] }>;

/** In `webhook-secret-USER`. */
export type WebhookSecretIssued = Event<'WebhookSecretIssued', { secret: string }>;

export const taskEvents: EventKinds<TaskEvent | TaskErased | IdempotencyKeyClaimed | WebhookSecretIssued> = {
  // The path of a webhook is often its password.
  ScrapeRequested: { secrets: ['urlWithCredentials', 'webhook', 'headers'] },
  ScrapeStarted: {},
  PageScraped: {},
  ScrapeFailed: {},
  ProcessingStagesAdded: {},
  ProcessingStageStarted: {},
  ProcessingStageCompleted: {},
  ProcessingStageSkipped: {},
  ProcessingStageFailed: {},
  TaskRetried: {},
  WebhookDelivered: {},
  WebhookFailed: {},
  TaskErased: { erases: true },
  IdempotencyKeyClaimed: {},
  WebhookSecretIssued: { secrets: ['secret'] },
};

/** The events that give a task work, or end a step of it. */
export const TASK_PROGRESS = [
  'ScrapeRequested',
  'PageScraped',
  'ScrapeFailed',
  'ProcessingStagesAdded',
  'ProcessingStageCompleted',
  'ProcessingStageSkipped',
  'ProcessingStageFailed',
  'TaskRetried',
] as const;

export function taskStream(task: string): string {
  return `task-${task}`;
}

export function taskErased(task: string): TaskErased {
  return { type: 'TaskErased', data: { task, streams: [taskStream(task)] } };
}

export function idempotencyStream(user: string, key: string): string {
  return `idempotency-${sha256(`${user} ${key}`)}`;
}

export function webhookSecretStream(user: string): string {
  return `webhook-secret-${user}`;
}
