import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { type Caller, OPERATOR } from '../../../platform/http/access.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Conflict, Forbidden, NotFound } from '../../../platform/primitives/problems.js';
import { AccountDirectory } from '../account/account-directory.js';
import { type AccountErased, accountStream, usernameStream } from '../account/account.events.js';
import {
  accountAggregate,
  claimUsername,
  releaseUsername,
  resetPassword,
  usernameAggregate,
} from '../account/account.js';
import { hashPassword } from '../account/secrets.js';

export class RegisterUser extends Command<{ id: string; username: string }> {
  constructor(
    readonly cause: Cause,
    readonly username: string,
    readonly password: string,
  ) {
    super();
  }
}

@CommandHandler(RegisterUser)
export class RegisterUserHandler implements ICommandHandler<RegisterUser> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly erasures: Erasures,
  ) {}

  async execute({ cause, username, password }: RegisterUser): Promise<{ id: string; username: string }> {
    const user = randomId('u');
    const claim = usernameStream(username);
    // A trial run of the claim, so that a name that is plainly taken writes nothing.
    await this.aggregates.read(usernameAggregate, claim, (holder) => claimUsername(holder, user));
    const data = { user, username, passwordHash: await hashPassword(password) };
    await this.aggregates.create(accountAggregate, accountStream(user), cause, [{ type: 'UserRegistered', data }]);
    try {
      await this.aggregates.decide(usernameAggregate, claim, cause, (holder) => claimUsername(holder, user));
    } catch (error) {
      if (error instanceof Conflict) await this.erasures.begin(cause, signUpErased(user));
      throw error;
    }
    return { id: user, username };
  }
}

/** `login` is the caller's own, which goes on working. */
export class ResetPassword extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly login: string | undefined,
    readonly username: string,
    readonly password: string,
  ) {
    super();
  }
}

@CommandHandler(ResetPassword)
export class ResetPasswordHandler implements ICommandHandler<ResetPassword> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly directory: AccountDirectory,
  ) {}

  async execute({ caller, login, username, password }: ResetPassword): Promise<void> {
    const { user } = (await this.directory.byName(username)) ?? {};
    if (!user || (caller.actor !== OPERATOR && caller.actor !== user)) {
      throw new NotFound('username: is no account that this token may change');
    }
    if (caller.actor === user && !login) throw new Forbidden('An API key cannot reset a password: log in first.');
    const data = { user, passwordHash: await hashPassword(password), keptLogin: login ?? null };
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      resetPassword(account, data),
    );
  }
}

/** Frees a name, if this user still has it. `claim` is the name's stream. */
export class ReleaseUsername extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly claim: string,
  ) {
    super();
  }
}

@CommandHandler(ReleaseUsername)
export class ReleaseUsernameHandler implements ICommandHandler<ReleaseUsername> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, user, claim }: ReleaseUsername): Promise<void> {
    await this.aggregates.decide(usernameAggregate, claim, cause, (holder) => releaseUsername(holder, user));
  }
}

/** Erases a sign-up that never got its name. One that the log shows to have it is left alone. */
export class EraseUnclaimedAccount extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly claim: string,
  ) {
    super();
  }
}

@CommandHandler(EraseUnclaimedAccount)
export class EraseUnclaimedAccountHandler implements ICommandHandler<EraseUnclaimedAccount> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly erasures: Erasures,
  ) {}

  async execute({ cause, user, claim }: EraseUnclaimedAccount): Promise<void> {
    if (await this.aggregates.read(usernameAggregate, claim, (holder) => holder === user)) return;
    await this.erasures.begin(cause, signUpErased(user));
  }
}

function signUpErased(user: string): AccountErased {
  return { type: 'AccountErased', data: { user, streams: [accountStream(user)] } };
}
