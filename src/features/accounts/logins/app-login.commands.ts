import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { AccountDirectory } from '../account/account-directory.js';
import { accountStream } from '../account/account.events.js';
import { accountAggregate, logIn } from '../account/account.js';
import { GetPrincipal, VerifyPassword } from '../account/account.queries.js';
import { appToken } from '../account/secrets.js';

/** Some apps keep their token for good, and cannot log in again by themselves. */
const NEVER = '9999-12-31T00:00:00.000Z';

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
    if (holder && holder.id === (await this.directory.byName(username))?.user) return secret;

    const { id: user, checkedHash } = await this.queries.execute(new VerifyPassword(username, secret, address));
    const { token, hash: login } = await appToken(user, secret, checkedHash);
    await this.aggregates.decide(accountAggregate, accountStream(user), { ...cause, actor: user }, (account) =>
      account?.logins.some((each) => each.login === login)
        ? []
        : logIn(account, { user, login, expiresAt: NEVER, checkedHash }),
    );
    return token;
  }
}
