import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { Forbidden } from '../../../platform/primitives/problems.js';
import { AccountDirectory } from '../account/account-directory.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, logIn, NEVER } from '../account/account.js';
import { appToken, loginId } from '../account/secrets.js';
import { GetPrincipal, VerifyPassword } from '../authentication/authentication.queries.js';

/**
 * Gives the token for a feed reader app, which may log in at every sync. `secret` is an API key, which is its own token,
 * or the password, which gives the same token each time and so writes one event until it is reset.
 */
export class LogInApp extends Command<string> {
  constructor(
    readonly cause: Cause,
    readonly username: string,
    readonly secret: string,
    readonly address: string,
  ) {
    super();
  }
}

@CommandHandler(LogInApp)
export class LogInAppHandler implements ICommandHandler<LogInApp> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly directory: AccountDirectory,
    private readonly queries: QueryBus,
  ) {}

  async execute({ cause, username, secret, address }: LogInApp): Promise<string> {
    const holder = await this.queries.execute(new GetPrincipal(secret));
    if (holder && holder.id === (await this.directory.userNamed(username))) {
      if (holder.scope === 'scrape') throw new Forbidden('A reader app needs a key with the scope "all" or "read".');
      return secret;
    }

    const { user, hash, revision } = await this.queries.execute(new VerifyPassword(username, secret, address));
    const { token, hash: login } = await appToken(user, secret, hash);
    const caller = { ...cause, actor: user, tokenId: loginId(login) };
    await this.aggregates.decide(accountAggregate, accountStream(user), caller, (account) =>
      logIn(account, { revision }, { user, login, expiresAt: NEVER }),
    );
    return token;
  }
}
