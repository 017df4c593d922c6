import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Settings } from '../../../platform/config/settings.js';
import { type Attempt, JobHandler } from '../../../platform/jobs/job.js';
import { RunningWork } from '../tasks/running-work.js';
import { type Delivery, endWebhook, type TaskRound } from '../tasks/task.decisions.js';
import { viewOf } from '../tasks/task-view.js';
import { isWebhookDue, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { SendWebhook } from './webhook.commands.js';
import { WEBHOOK_BACK_OFF_MS, WEBHOOKS_PER_HOST } from './webhook.contract.js';

export const WEBHOOK = 'webhook';

/** Tells a task's webhook how a round ended. A retry of the task drops what was not delivered by then. */
@Injectable()
export class WebhookJob extends JobHandler<TaskRound> {
  readonly kind = WEBHOOK;
  override readonly slots = 16;
  override readonly slotsPerResource = WEBHOOKS_PER_HOST;
  override readonly backOffMs = WEBHOOK_BACK_OFF_MS;

  constructor(
    private readonly tasks: Tasks,
    private readonly commands: CommandBus,
    private readonly settings: Settings,
    private readonly work: RunningWork,
  ) {
    super();
  }

  run({ task: id, round }: TaskRound, attempt: Attempt): Promise<void> {
    return this.work.forTask(id, attempt.signal, async (signal) => {
      const task = await this.tasks.find(id);
      if (task?.round !== round || !isWebhookDue(task)) return;
      const delivery = await this.deliver(task, { ...attempt, signal });
      await this.tasks.decide(id, attempt.cause, (now) => endWebhook(now, round, attempt.number, delivery));
    });
  }

  private async deliver(task: Task, attempt: Attempt): Promise<Delivery> {
    const { task: id, user, webhook, webhookData } = task.request;
    if (!webhook || !user) throw new Error('The task has no webhook.');
    const origin = this.settings.PUBLIC_URL ?? webhook.origin;
    const data = webhookData ? await this.tasks.viewWithData(task, origin) : viewOf(task, origin);
    const body = JSON.stringify({ type: `scrape.${data.status}`, timestamp: data.updatedAt, data });
    return this.commands.execute(
      new SendWebhook({ user, url: webhook.url, id: `msg_${id}_${task.round}`, body }, attempt),
    );
  }
}
