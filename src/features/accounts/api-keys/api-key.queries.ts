import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { AccountsModel } from '../account/account.projection.js';
import type { ApiKeyView } from './api-key.contract.js';
import { LastUse } from './last-use.js';

export class ListApiKeys extends Query<ApiKeyView[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListApiKeys)
export class ListApiKeysHandler implements IQueryHandler<ListApiKeys> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly usage: LastUse,
  ) {}

  async execute({ user }: ListApiKeys): Promise<ApiKeyView[]> {
    const keys = (await this.accounts.find(user))?.apiKeys ?? [];
    return Promise.all(
      keys.map(async ({ id, name, scope, createdAt, expiresAt }) => {
        return { id, name, scope, createdAt, expiresAt, lastUsedAt: await this.usage.lastUsedAt(id) };
      }),
    );
  }
}
