import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { ReleaseUsername } from '../accounts/sign-up/sign-up.commands.js';
import { type AccountClosed, usernameStream } from '../accounts/account/account.events.js';
import { GetProfile } from '../accounts/account/account.queries.js';
import { logger } from '../../platform/telemetry/logger.js';
import { Erasures } from '../../platform/event-log/aggregates/erasures.js';
import type { Caller } from '../../platform/http/access.js';
import { Eraser, ownStreams } from './eraser.js';

export class EraseAccount extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly user: string,
  ) {
    super();
  }
}

@CommandHandler(EraseAccount)
export class EraseAccountHandler implements ICommandHandler<EraseAccount> {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly erasures: Erasures,
    private readonly eraser: Eraser,
  ) {}

  async execute({ caller, user }: EraseAccount): Promise<void> {
    const { username } = await this.queries.execute(new GetProfile(user));
    const closed: AccountClosed = { type: 'AccountClosed', data: { user, streams: ownStreams(user) } };
    await this.erasures.begin(caller, closed);
    try {
      // Freeing the name and erasing the account happen here, since the sweeper would first wait for a read model.
      await this.commands.execute(new ReleaseUsername(caller, user, usernameStream(username)));
      await this.eraser.account(caller, user);
    } catch (err) {
      logger.warn({ err, user }, 'An account is closed, and the next sweep will finish erasing it');
    }
  }
}
