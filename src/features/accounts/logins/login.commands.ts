import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import type { NewApiKey, Token } from '../account/account.contract.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, createApiKey, logIn, logOut, revokeApiKey } from '../account/account.js';
import type { Verified } from '../account/account.queries.js';
import { newToken } from '../account/secrets.js';

const LOGIN_MS = 30 * 24 * 3600 * 1000;

export class LogIn extends Command<Token> {
  constructor(
    readonly cause: Cause,
    readonly verified: Verified,
  ) {
    super();
  }
}

@CommandHandler(LogIn)
export class LogInHandler implements ICommandHandler<LogIn> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, verified: { id: user, checkedHash } }: LogIn): Promise<Token> {
    const { token, hash: login } = newToken(user);
    const expiresAt = new Date(Date.now() + LOGIN_MS).toISOString();
    await this.aggregates.decide(accountAggregate, accountStream(user), { ...cause, actor: user }, (account) =>
      logIn(account, { user, login, expiresAt, checkedHash }),
    );
    return { token, expiresAt };
  }
}

export class LogOut extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly login: string,
  ) {
    super();
  }
}

@CommandHandler(LogOut)
export class LogOutHandler implements ICommandHandler<LogOut> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, login }: LogOut): Promise<void> {
    const user = caller.actor;
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      logOut(account, { user, login }),
    );
  }
}

export class CreateApiKey extends Command<NewApiKey> {
  constructor(
    readonly caller: Caller,
    readonly askedWith: string | undefined,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(CreateApiKey)
export class CreateApiKeyHandler implements ICommandHandler<CreateApiKey> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, askedWith, name }: CreateApiKey): Promise<NewApiKey> {
    const [user, id] = [caller.actor, randomId('k')];
    const { token, hash: keyHash } = newToken(user);
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      createApiKey(account, { user, id, name, keyHash, askedWith }),
    );
    return { id, name, token };
  }
}

export class RevokeApiKey extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly id: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeApiKey)
export class RevokeApiKeyHandler implements ICommandHandler<RevokeApiKey> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, id }: RevokeApiKey): Promise<void> {
    const user = caller.actor;
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      revokeApiKey(account, { user, id }),
    );
  }
}
