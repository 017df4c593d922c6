import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { accountStream, usernameStream } from './account.events.js';
import { type Account, accountAggregate, usernameAggregate } from './account.js';

/** Finds accounts by name in the log itself, where the claims and the password hashes are. */
@Injectable()
export class AccountDirectory {
  constructor(private readonly aggregates: Aggregates) {}

  async byName(username: string): Promise<{ user: string; account: Account } | undefined> {
    const user = await this.aggregates.read(usernameAggregate, usernameStream(username), (holder) => holder);
    const account = user === null ? undefined : await this.byId(user);
    return user !== null && account ? { user, account } : undefined;
  }

  byId(user: string): Promise<Account | undefined> {
    return this.aggregates.read(accountAggregate, accountStream(user), (account) => account).catch(unlessErased);
  }
}
