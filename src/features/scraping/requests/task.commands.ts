import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { WaitUntilCounted } from './counted-task.commands.js';
import { claimKey, isClaimed, keyAggregate } from './idempotency-key.js';
import { Quota } from './quota.js';
import { checkOptions, scrapeRequestOf } from './scrape-request.js';
import { viewOf } from '../tasks/task-view.js';
import { requestScrape, retryTask } from '../tasks/task.decisions.js';
import type { BatchBody, Draft } from '../tasks/task.contract.js';
import { idempotencyStream, taskErased, taskStream } from '../tasks/task.events.js';
import { TasksModel } from '../tasks/task.projection.js';
import { Tasks } from '../tasks/tasks.js';
import { WebhookSecrets } from '../webhooks/webhook-secrets.js';

/** Gives a task's id for each address, in order. */
export class RequestScrapes extends Command<string[]> {
  constructor(
    readonly caller: Caller,
    readonly body: BatchBody & Draft,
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
    checkOptions(body);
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
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, task }: EraseTask): Promise<void> {
    const { status } = viewOf(await this.docs.owned(caller.actor, task), '');
    if (status === 'completed') await this.commands.execute(new WaitUntilCounted(task));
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
