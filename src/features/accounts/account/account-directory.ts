import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Event } from '../../../platform/event-log/event.js';
import { accountStream, usernameStream } from './account.events.js';
import { accountAggregate } from './account.js';
import { usernameAggregate } from './username.js';

export interface StoredPassword {
  user: string;
  hash: string;
  /** The revision of the account's stream that holds the hash. */
  revision: number;
}

/** Finds accounts by name in the log itself, which alone has the password hashes. */
@Injectable()
export class AccountDirectory {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
  ) {}

  userNamed(username: string): Promise<string | null> {
    return this.aggregates.read(usernameAggregate, usernameStream(username), ({ holder }) => holder);
  }

  async passwordOf(username: string): Promise<StoredPassword | undefined> {
    const user = await this.userNamed(username);
    return user === null ? undefined : this.readPassword(user).catch(unlessErased);
  }

  private async readPassword(user: string): Promise<StoredPassword | undefined> {
    const stream = accountStream(user);
    const revision = await this.aggregates.read(accountAggregate, stream, (account) => account?.passwordRevision);
    if (revision === undefined) return undefined;
    const { data } = await this.store.at<Event<string, { passwordHash: string }>>(stream, revision);
    return { user, hash: data.passwordHash, revision };
  }
}
