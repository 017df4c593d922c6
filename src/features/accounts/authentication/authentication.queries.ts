import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { operatorToken } from '../../../platform/config/operator-token.js';
import { Settings } from '../../../platform/config/settings.js';
import { OPERATOR, type Principal } from '../../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { AccountDirectory, type StoredPassword } from '../account/account-directory.js';
import { usernameStream } from '../account/account.events.js';
import { wrongCredentials } from '../account/account.js';
import { AccountsModel } from '../account/account.projection.js';
import { checkPassword, isAppToken, loginId, userOfToken } from '../account/secrets.js';
import { LastUse } from '../api-keys/last-use.js';
import { logFailedLogin } from './failed-logins.js';

export const PASSWORDS_FROM_ADDRESS: RateLimit = { what: 'logins from one address', perMinute: 60 };
const FAILURES_FOR_NAME: RateLimit = { what: 'failed logins for one name from one address', perMinute: 10 };

/** Who a bearer token stands for, if anyone. */
export class GetPrincipal extends Query<Principal | undefined> {
  constructor(readonly token: string) {
    super();
  }
}

@QueryHandler(GetPrincipal)
export class GetPrincipalHandler implements IQueryHandler<GetPrincipal> {
  private readonly operatorHash: string;

  constructor(
    private readonly accounts: AccountsModel,
    private readonly usage: LastUse,
    settings: Settings,
  ) {
    this.operatorHash = sha256(operatorToken(settings));
  }

  async execute({ token }: GetPrincipal): Promise<Principal | undefined> {
    const hash = sha256(token);
    if (hash === this.operatorHash) return { id: OPERATOR, scope: 'all', token };
    const id = userOfToken(token);
    if (id === undefined) return undefined;
    const account = await this.accounts.find(id);
    const key = account?.apiKeys.find(({ keyHash }) => keyHash === hash);
    const found = key ?? account?.logins.find(({ login }) => login === hash);
    const expiresAt = found?.expiresAt ? Date.parse(found.expiresAt) : undefined;
    if (!found || account?.disabled || (expiresAt !== undefined && expiresAt <= Date.now())) return undefined;
    this.usage.record(id, id);
    // An app's token lasts as long as an API key, and so has no more rights than one.
    if (!key)
      return {
        id,
        scope: 'all',
        tokenId: loginId(hash),
        login: isAppToken(token) ? undefined : hash,
        token,
        expiresAt,
      };
    this.usage.record(id, key.id);
    return { id, scope: key.scope, tokenId: key.id, token, expiresAt };
  }
}

/** Gives the stored password that matched. Throws `Unauthorised`, or `TooMany` when `address` has tried too often. */
export class VerifyPassword extends Query<StoredPassword> {
  constructor(
    readonly username: string,
    readonly password: string,
    readonly address: string,
  ) {
    super();
  }
}

@QueryHandler(VerifyPassword)
export class VerifyPasswordHandler implements IQueryHandler<VerifyPassword> {
  constructor(
    private readonly directory: AccountDirectory,
    private readonly accounts: AccountsModel,
    private readonly limits: RateLimits,
  ) {}

  async execute({ username, password, address }: VerifyPassword): Promise<StoredPassword> {
    await this.limits.take(PASSWORDS_FROM_ADDRESS, address);
    return this.limits.attempt(FAILURES_FOR_NAME, `${address} ${usernameStream(username)}`, async () => {
      const stored = await this.directory.passwordOf(username);
      const matches = await checkPassword(stored?.hash, password);
      // An erased account leaves the read model before it leaves the log.
      if (stored && matches && (await this.accounts.find(stored.user))) return stored;
      logFailedLogin(address, 'password', stored?.user);
      throw wrongCredentials();
    });
  }
}
