import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Settings } from '../../../platform/config/settings.js';
import { AccountsModel } from './account.projection.js';

/** In bytes. Undefined if there is no such account. */
export class GetQuota extends Query<number | undefined> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetQuota)
export class GetQuotaHandler implements IQueryHandler<GetQuota> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly settings: Settings,
  ) {}

  async execute({ user }: GetQuota): Promise<number | undefined> {
    const account = await this.accounts.find(user);
    return account && (account.quotaBytes ?? Math.round(this.settings.USER_QUOTA_MB * 2 ** 20));
  }
}

/** Those of `users` who have not reached their quota. The quotas feature handles it. */
export class SelectUsersWithRoom extends Query<string[]> {
  constructor(readonly users: string[]) {
    super();
  }
}
