import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { takeCredentials } from '../../../platform/outbound/requests/http-request.js';
import { claimKey, isClaimed, keyAggregate } from './idempotency-key.js';
import { Quota } from './quota.js';
import { STAGE_NAMES } from '../stages/stages.js';
import { requestScrape, retryTask } from '../tasks/task.decisions.js';
import type { BatchBody } from '../tasks/task.contract.js';
import { idempotencyStream, type ScrapeRequest, taskErased, taskStream } from '../tasks/task.events.js';
import { TasksModel } from '../tasks/task.projection.js';
import { Tasks } from '../tasks/tasks.js';
import { WebhookSecrets } from '../webhooks/webhook-secrets.js';

/** Gives a task's id for each address, in order. */
export class RequestScrapes extends Command<string[]> {
  constructor(
    readonly caller: Caller,
    readonly body: BatchBody,
    readonly origin: string,
    readonly idempotencyKey: string | undefined,
  ) {
    super();
  }
}

@CommandHandler(RequestScrapes)
export class RequestScrapesHandler implements ICommandHandler<RequestScrapes> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly tasks: Tasks,
    private readonly quota: Quota,
  ) {}

  async execute(command: RequestScrapes): Promise<string[]> {
    const { caller, body, idempotencyKey } = command;
    const fresh = body.urls.map(() => randomId('t'));
    if (idempotencyKey === undefined) {
      return this.quota.spend(caller.actor, fresh.length, () => this.create(command, fresh));
    }
    const stream = idempotencyStream(caller.actor, idempotencyKey);
    // The claim comes first, so that a repeat creates the tasks that a crash left out.
    const claimAndCreate = async (): Promise<string[]> => {
      await this.aggregates.decide(keyAggregate, stream, caller, (claim) => claimKey(claim, fresh, Date.now()));
      return this.create(command, await this.aggregates.read(keyAggregate, stream, ({ tasks }) => tasks));
    };
    const repeated = await this.aggregates.read(keyAggregate, stream, (claim) => isClaimed(claim, Date.now()));
    return repeated ? claimAndCreate() : this.quota.spend(caller.actor, fresh.length, claimAndCreate);
  }

  private async create(command: RequestScrapes, ids: string[]): Promise<string[]> {
    await Promise.all(
      ids.map((id, index) => {
        const request = scrapeRequestOf(command, id, command.body.urls[index] ?? '');
        return this.tasks.decide(id, command.caller, (task) => requestScrape(task, request)).catch(unlessErased);
      }),
    );
    return ids;
  }
}

export function scrapeRequestOf(
  { caller, body, origin }: { caller: Pick<Caller, 'actor'>; body: Omit<BatchBody, 'urls'>; origin: string },
  task: string,
  given: string,
): ScrapeRequest {
  const url = new URL(given);
  const credentials = takeCredentials(url);
  return {
    task,
    subject: null,
    user: caller.actor,
    share: caller.actor,
    url: credentials ? url.href : given,
    urlWithCredentials: credentials ? given : null,
    render: body.render,
    stages: STAGE_NAMES.filter((name) => body.stages?.includes(name) ?? true),
    targetLanguage: body.targetLanguage ?? null,
    webhook: body.webhook ? { url: body.webhook, origin } : null,
    ...(body.wholePage && { wholePage: true }),
    ...(body.rawHtml && { rawHtml: true }),
  };
}

export class RetryTask extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly task: string,
  ) {
    super();
  }
}

@CommandHandler(RetryTask)
export class RetryTaskHandler implements ICommandHandler<RetryTask> {
  constructor(
    private readonly docs: TasksModel,
    private readonly tasks: Tasks,
    private readonly quota: Quota,
  ) {}

  async execute({ caller, task: id }: RetryTask): Promise<void> {
    await this.docs.owned(caller.actor, id);
    await this.quota.spend(caller.actor, 1, () =>
      this.tasks.decide(id, caller, (task) => (task ? retryTask(task) : [])),
    );
  }
}

export class EraseTask extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly task: string,
  ) {
    super();
  }
}

@CommandHandler(EraseTask)
export class EraseTaskHandler implements ICommandHandler<EraseTask> {
  constructor(
    private readonly docs: TasksModel,
    private readonly erasures: Erasures,
  ) {}

  async execute({ caller, task }: EraseTask): Promise<void> {
    await this.docs.owned(caller.actor, task);
    await this.erasures.begin(caller, taskErased(task));
    // Erases the stream now, so that no job starts while the erasure saga is behind. If this fails, the saga does it.
    await this.erasures.complete(taskStream(task)).catch(() => undefined);
  }
}

/** Gives the secret that signs the caller's webhooks, making it if there is none or it is to be replaced. */
export class IssueWebhookSecret extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly replace: boolean,
  ) {
    super();
  }
}

@CommandHandler(IssueWebhookSecret)
export class IssueWebhookSecretHandler implements ICommandHandler<IssueWebhookSecret> {
  constructor(private readonly secrets: WebhookSecrets) {}

  execute({ caller, replace }: IssueWebhookSecret): Promise<string> {
    return this.secrets.of(caller.actor, caller, replace);
  }
}
