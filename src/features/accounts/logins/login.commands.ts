import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { type Caller, OPERATOR } from '../../../platform/http/access.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { AccountDirectory } from '../account/account-directory.js';
import type { Token } from '../account/account.contract.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, logIn, logOut, type Proof, resetPassword } from '../account/account.js';
import { hashPassword, loginId, newToken } from '../account/secrets.js';

const LOGIN_MS = 30 * 24 * 3600 * 1000;

export class LogIn extends Command<Token> {
  constructor(
    readonly cause: Cause,
    readonly proof: Proof & { user: string },
  ) {
    super();
  }
}

@CommandHandler(LogIn)
export class LogInHandler implements ICommandHandler<LogIn> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, proof }: LogIn): Promise<Token> {
    const { user } = proof;
    const { token, hash: login } = newToken(user);
    const expiresAt = new Date(Date.now() + LOGIN_MS).toISOString();
    const caller = { ...cause, actor: user, tokenId: loginId(login) };
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      logIn(account, proof, { user, login, expiresAt }),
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

/** `login` is the caller's own, which goes on working. The operator has none. */
export class ResetPassword extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly login: string | null,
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
    const user = await this.directory.userNamed(username);
    if (!user || (caller.actor !== OPERATOR && caller.actor !== user)) {
      throw new NotFound('username: is no account that this token may change');
    }
    const data = { user, passwordHash: await hashPassword(password), keptLogin: login };
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      resetPassword(account, data),
    );
  }
}
