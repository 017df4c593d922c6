import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { AccountsModel } from '../account/account.projection.js';
import type { Activity } from '../account/storage.contract.js';
import { LastUse } from '../api-keys/last-use.js';

export class GetActivity extends Query<Activity> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetActivity)
export class GetActivityHandler implements IQueryHandler<GetActivity> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly lastUse: LastUse,
  ) {}

  async execute({ user }: GetActivity): Promise<Activity> {
    const [account, lastSeenAt] = await Promise.all([this.accounts.find(user), this.lastUse.lastUsedAt(user)]);
    return { disabled: account?.disabled ?? false, lastSeenAt };
  }
}
