import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { operatorToken } from '../../../platform/config/operator-token.js';
import { Settings } from '../../../platform/config/settings.js';
import { OPERATOR, type Principal } from '../../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { Unauthorised } from '../../../platform/primitives/problems.js';
import { AccountDirectory } from './account-directory.js';
import type { ApiKeyView, ListedUser, User } from './account.contract.js';
import { usernameStream } from './account.events.js';
import { wrongCredentials } from './account.js';
import { AccountsModel } from './account.projection.js';
import { checkPassword, isAppToken, userOfToken } from './secrets.js';

const PASSWORDS_FROM_ADDRESS: RateLimit = { what: 'logins from one address', perMinute: 60 };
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
    settings: Settings,
  ) {
    this.operatorHash = sha256(operatorToken(settings));
  }

  async execute({ token }: GetPrincipal): Promise<Principal | undefined> {
    const tokenHash = sha256(token);
    if (tokenHash === this.operatorHash) return { id: OPERATOR, tokenHash };
    const id = userOfToken(token);
    const account = id === undefined ? undefined : await this.accounts.find(id);
    if (!account) return undefined;
    const holder = { id: account._id, tokenHash };
    const login = account.logins.find((each) => each.login === tokenHash);
    // An app's token lasts as an API key does, and so has no more rights than one.
    if (login && isAppToken(token)) return holder;
    if (login) return Date.parse(login.expiresAt) > Date.now() ? { login: tokenHash, ...holder } : undefined;
    return account.apiKeys.some(({ keyHash }) => keyHash === tokenHash) ? holder : undefined;
  }
}

/** A user whose password has just been checked, with the hash that it matched. */
export interface Verified {
  id: string;
  checkedHash: string;
}

/** Throws `Unauthorised`, or `TooMany` when `address` has tried too often. */
export class VerifyPassword extends Query<Verified> {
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

  async execute({ username, password, address }: VerifyPassword): Promise<Verified> {
    await this.limits.take(PASSWORDS_FROM_ADDRESS, address);
    const key = `${address} ${usernameStream(username)}`;
    return this.limits.attempt(FAILURES_FOR_NAME, key, () => this.verify(username, password));
  }

  private async verify(username: string, password: string): Promise<Verified> {
    const found = await this.directory.byName(username);
    const right = await checkPassword(found?.account.passwordHash, password);
    // An erased account leaves the read model before it leaves the log.
    if (!found || !right || !(await this.accounts.find(found.user))) throw wrongCredentials();
    return { id: found.user, checkedHash: found.account.passwordHash };
  }
}

/** The users with these ids, each undefined if it is erased. */
export class GetUsers extends Query<(User | undefined)[]> {
  constructor(readonly ids: string[]) {
    super();
  }
}

@QueryHandler(GetUsers)
export class GetUsersHandler implements IQueryHandler<GetUsers> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ ids }: GetUsers): Promise<(User | undefined)[]> {
    return (await this.accounts.findMany(ids)).map((doc) =>
      doc?.claimed ? { id: doc._id, username: doc.username } : undefined,
    );
  }
}

/** For the operator: up to `limit` users whose names come after `after`, by name. */
export class ListUsers extends Query<ListedUser[]> {
  constructor(
    readonly after: string,
    readonly limit: number,
  ) {
    super();
  }
}

@QueryHandler(ListUsers)
export class ListUsersHandler implements IQueryHandler<ListUsers> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ after, limit }: ListUsers): Promise<ListedUser[]> {
    const model = await this.accounts.model();
    const docs = await model
      .find({ claimed: true, username: { $gt: after } }, 'username createdAt')
      .sort('username')
      .limit(limit)
      .lean();
    return docs.map(({ _id: id, username, createdAt }) => ({ id, username, createdAt }));
  }
}

/** The caller's own account. Throws `Unauthorised` if it was erased since the request began. */
export class GetProfile extends Query<ListedUser> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetProfile)
export class GetProfileHandler implements IQueryHandler<GetProfile> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ user }: GetProfile): Promise<ListedUser> {
    const account = await this.accounts.find(user);
    if (!account) throw new Unauthorised('Authorization: the account has been erased.');
    return { id: user, username: account.username, createdAt: account.createdAt };
  }
}

export class ListApiKeys extends Query<ApiKeyView[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListApiKeys)
export class ListApiKeysHandler implements IQueryHandler<ListApiKeys> {
  constructor(private readonly accounts: AccountsModel) {}

  async execute({ user }: ListApiKeys): Promise<ApiKeyView[]> {
    return (await this.accounts.find(user))?.apiKeys.map(({ id, name, createdAt }) => ({ id, name, createdAt })) ?? [];
  }
}
