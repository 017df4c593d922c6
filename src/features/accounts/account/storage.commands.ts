import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { accountStream } from './account.events.js';
import { accountAggregate, setQuota } from './account.js';

/** Null returns the account to the server's quota. */
export class SetQuota extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly quotaBytes: number | null,
  ) {
    super();
  }
}

@CommandHandler(SetQuota)
export class SetQuotaHandler implements ICommandHandler<SetQuota> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, user, quotaBytes }: SetQuota): Promise<void> {
    await this.aggregates.decide(accountAggregate, accountStream(user), cause, (account) =>
      setQuota(account, { user, quotaBytes }),
    );
  }
}

// The quotas feature handles the commands below, since it depends on all the features that send them.

/** Throws `OverQuota` if there are `users` and none of them has room. An id that is no account's has room. */
export class RequireRoom extends Command<void> {
  constructor(readonly users: string[]) {
    super();
  }
}

/** As `RequireRoom`, and then runs `store`. Close to a quota, a user's calls take turns, so `store` must only append. */
export class StoreIfRoom<Result> extends Command<Result> {
  constructor(
    readonly users: string[],
    readonly store: () => Promise<Result>,
  ) {
    super();
  }
}
