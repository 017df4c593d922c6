import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';
import { GetQuota } from '../../accounts/account/storage.queries.js';
import { StorageMeter } from './storage-meter.js';

/**
 * Within this distance of a quota, an account's appends run one at a time. It exceeds what a node's downloads can hold
 * at once, so concurrent appends that start further below the quota cannot pass it.
 */
const CLOSE_BYTES = 2 ** 30;

/** Decides whether an account may store more. */
@Injectable()
export class Quotas {
  private readonly turns = new KeyedLimiter(1);

  constructor(
    private readonly meter: StorageMeter,
    private readonly queries: QueryBus,
  ) {}

  async hasRoom(user: string): Promise<boolean> {
    const quota = await this.queries.execute(new GetQuota(user));
    return quota === undefined || !(await this.meter.hasReached(user, quota));
  }

  /** Gives the first of `users` who has room, and throws `OverQuota` if there are some and none has. */
  async requireRoom(users: string[]): Promise<string | undefined> {
    for (const user of users) if (await this.hasRoom(user)) return user;
    if (users.length > 0) throw new OverQuota();
    return undefined;
  }

  async storeIfRoom<Result>(users: string[], store: () => Promise<Result>): Promise<Result> {
    const payer = await this.requireRoom(users);
    const quota = payer === undefined ? undefined : await this.queries.execute(new GetQuota(payer));
    if (payer === undefined || quota === undefined || (await this.meter.isFarBelow(payer, quota - CLOSE_BYTES)))
      return store();
    // Appends that were checked together would each fit into the same room.
    return this.turns.run(payer, async () => {
      await this.requireRoom(users);
      return store();
    });
  }
}
