import { Injectable } from '@nestjs/common';
import { Settings } from '../../../platform/config/settings.js';
import { type Attempt, JobHandler } from '../../../platform/jobs/job.js';
import { CONNECTIONS_PER_HOST, Outbound } from '../../../platform/outbound/outbound.js';
import { asPageError, isSuccess, PageError, statusError } from '../fetching/page-error.js';
import { RunningWork } from '../tasks/running-work.js';
import { type Delivery, endWebhook, type TaskRound } from '../tasks/task.decisions.js';
import { viewOf } from '../tasks/task-view.js';
import { isWebhookDue, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { signatureHeaders, WebhookSecrets } from './webhook-secrets.js';

export const WEBHOOK = 'webhook';

const TIMEOUT_MS = 15_000;
const GONE = 410;
const MINUTE = 60_000;
const LONGEST_WAIT_MS = 12 * 60 * MINUTE;

/** Tells a task's webhook how a round ended. A retry of the task drops what was not delivered by then. */
@Injectable()
export class WebhookJob extends JobHandler<TaskRound> {
  readonly kind = WEBHOOK;
  override readonly slots = 16;
  override readonly slotsPerResource = CONNECTIONS_PER_HOST - 1;
  override readonly backOffMs = [
    1000,
    5000,
    30_000,
    5 * MINUTE,
    30 * MINUTE,
    120 * MINUTE,
    480 * MINUTE,
    LONGEST_WAIT_MS,
  ];

  constructor(
    private readonly tasks: Tasks,
    private readonly secrets: WebhookSecrets,
    private readonly outbound: Outbound,
    private readonly settings: Settings,
    private readonly work: RunningWork,
  ) {
    super();
  }

  run({ task: id, round }: TaskRound, attempt: Attempt): Promise<void> {
    return this.work.forTask(id, attempt.signal, async (signal) => {
      const task = await this.tasks.find(id);
      if (task?.round !== round || !isWebhookDue(task)) return;
      const delivery = await this.deliver(task, { ...attempt, signal }).catch((cause: unknown) => {
        const error = asPageError(cause);
        if (!(error instanceof PageError) || (error.retryable && !attempt.last)) throw error;
        return { code: error.code, message: error.message };
      });
      await this.tasks.decide(id, attempt.cause, (now) => endWebhook(now, round, attempt.number, delivery));
    });
  }

  private async deliver(task: Task, { cause, signal }: Attempt): Promise<Delivery> {
    const { task: id, user, webhook, webhookData } = task.request;
    if (!webhook || !user) throw new Error('The task has no webhook.');
    const origin = this.settings.PUBLIC_URL ?? webhook.origin;
    const data = webhookData ? await this.tasks.viewWithData(task, origin) : viewOf(task, origin);
    const body = JSON.stringify({ type: `scrape.${data.status}`, timestamp: data.updatedAt, data });
    const signature = signatureHeaders(await this.secrets.of(user, cause), `msg_${id}_${task.round}`, body);
    const { status, headers } = await this.outbound.request({
      url: webhook.url,
      method: 'POST',
      headers: { 'content-type': 'application/json', ...signature },
      body,
      signal,
      maxBytes: 0,
      timeoutMs: TIMEOUT_MS,
      followRedirects: false,
      wantsBody: () => false,
    });
    if (isSuccess(status)) return { status };
    // A receiver may answer with any status during a deployment, so every status but 410 is retried.
    const { message, retryAfterMs = 0 } = statusError(webhook.url, status, headers);
    throw new PageError('http_status', message, status !== GONE, Math.min(retryAfterMs, LONGEST_WAIT_MS));
  }
}
