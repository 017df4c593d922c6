import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Settings } from '../../../platform/config/settings.js';
import { AccountsModel } from '../account/account.projection.js';
import { Registration } from '../sign-up/registration.js';
import type { Session } from './session.contract.js';

export class GetSession extends Query<Session> {
  constructor(readonly user: string | undefined) {
    super();
  }
}

@QueryHandler(GetSession)
export class GetSessionHandler implements IQueryHandler<GetSession> {
  constructor(
    private readonly accounts: AccountsModel,
    private readonly registration: Registration,
    private readonly settings: Settings,
  ) {}

  async execute({ user }: GetSession): Promise<Session> {
    const account = user === undefined ? undefined : await this.accounts.find(user);
    return {
      user: account ? { id: account._id, username: account.username } : null,
      signUp: (await this.registration.isOpen()) ? 'open' : 'invitation',
      signOn: this.settings.OIDC_ISSUER !== undefined,
      signOnLinked: Boolean(account?.signOn),
    };
  }
}
