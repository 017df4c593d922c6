import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, createApiKey, revokeApiKey } from '../account/account.js';
import { newToken } from '../account/secrets.js';
import type { ApiKeyBody, NewApiKey } from './api-key.contract.js';
import { LastUse } from './last-use.js';

export class CreateApiKey extends Command<NewApiKey> {
  constructor(
    readonly caller: Caller,
    readonly login: string,
    readonly key: ApiKeyBody,
  ) {
    super();
  }
}

@CommandHandler(CreateApiKey)
export class CreateApiKeyHandler implements ICommandHandler<CreateApiKey> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, login, key: { name, scope, expiresAt = null } }: CreateApiKey): Promise<NewApiKey> {
    const [user, id] = [caller.actor, randomId('k')];
    const { token, hash: keyHash } = newToken(user);
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      createApiKey(account, login, { user, id, name, keyHash, scope, expiresAt }),
    );
    return { id, name, scope, expiresAt, token };
  }
}

/** Removes what MongoDB knows of the use of erased users' keys. */
export class ForgetLastUse extends Command<void> {
  constructor(readonly users: string[]) {
    super();
  }
}

@CommandHandler(ForgetLastUse)
export class ForgetLastUseHandler implements ICommandHandler<ForgetLastUse> {
  constructor(private readonly usage: LastUse) {}

  execute({ users }: ForgetLastUse): Promise<void> {
    return this.usage.forget(users);
  }
}

export class RevokeApiKey extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly login: string,
    readonly id: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeApiKey)
export class RevokeApiKeyHandler implements ICommandHandler<RevokeApiKey> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, login, id }: RevokeApiKey): Promise<void> {
    const user = caller.actor;
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      revokeApiKey(account, login, { user, id }),
    );
  }
}
