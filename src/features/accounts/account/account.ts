import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { Conflict, NotFound, Unauthorised } from '../../../platform/primitives/problems.js';
import type { AccountEvent, UsernameEvent } from './account.events.js';

/** Past this many, a new login ends the one that would expire first. */
const MAX_LOGINS = 200;
const MAX_API_KEYS = 100;

export interface ApiKey {
  id: string;
  name: string;
  keyHash: string;
  createdAt: string;
}

export interface Account {
  username: string;
  passwordHash: string;
  createdAt: string;
  logins: { login: string; expiresAt: string }[];
  apiKeys: ApiKey[];
}

export function evolveAccount(account: Account | undefined, event: Stamped<AccountEvent>): Account | undefined {
  const { type, data, at } = event;
  if (type === 'UserRegistered') {
    return { username: data.username, passwordHash: data.passwordHash, createdAt: at, logins: [], apiKeys: [] };
  }
  if (!account) return undefined;
  const { logins, apiKeys } = account;
  switch (type) {
    case 'PasswordReset':
      return {
        ...account,
        passwordHash: data.passwordHash,
        logins: logins.filter(({ login }) => login === data.keptLogin),
        apiKeys: [],
      };
    case 'LoggedIn': {
      const current = logins.filter(({ expiresAt }) => expiresAt > at);
      current.push({ login: data.login, expiresAt: data.expiresAt });
      current.sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
      return { ...account, logins: current.slice(-MAX_LOGINS) };
    }
    case 'LoggedOut':
      return { ...account, logins: logins.filter(({ login }) => login !== data.login) };
    case 'ApiKeyCreated':
      return {
        ...account,
        apiKeys: [...apiKeys, { id: data.id, name: data.name, keyHash: data.keyHash, createdAt: at }],
      };
    case 'ApiKeyRevoked':
      return { ...account, apiKeys: apiKeys.filter(({ id }) => id !== data.id) };
  }
}

export const accountAggregate: Aggregate<Account | undefined, AccountEvent> = {
  initial: () => undefined,
  evolve: evolveAccount,
  snapshotVersion: 1,
  sizeOf: (account) => 200 * ((account?.logins.length ?? 0) + (account?.apiKeys.length ?? 0)),
};

/** The state is the user who has the name. */
export const usernameAggregate: Aggregate<string | null, UsernameEvent> = {
  initial: () => null,
  evolve: (_, { type, data }) => (type === 'UsernameClaimed' ? data.user : null),
};

export function claimUsername(holder: string | null, user: string): UsernameEvent[] {
  if (holder !== null) throw new Conflict('username: is taken');
  return [{ type: 'UsernameClaimed', data: { user } }];
}

export function releaseUsername(holder: string | null, user: string): UsernameEvent[] {
  return holder === user ? [{ type: 'UsernameReleased', data: { user } }] : [];
}

export function resetPassword(
  account: Account | undefined,
  data: { user: string; passwordHash: string; keptLogin: string | null },
): AccountEvent[] {
  // Of two resets at once, the first ends the other's login, and with it that one's right to reset.
  if (data.keptLogin !== null && !account?.logins.some(({ login }) => login === data.keptLogin)) {
    throw revoked();
  }
  return [{ type: 'PasswordReset', data }];
}

function revoked(): Unauthorised {
  return new Unauthorised('Authorization: the token has been revoked.');
}

export function wrongCredentials(): Unauthorised {
  return new Unauthorised('The username or the password is wrong.');
}

/** `checkedHash` is the one that the password was checked against: a reset meanwhile must not leave this login behind. */
export function logIn(
  account: Account | undefined,
  { checkedHash, ...data }: { user: string; login: string; expiresAt: string; checkedHash: string },
): AccountEvent[] {
  if (account?.passwordHash !== checkedHash) throw wrongCredentials();
  return [{ type: 'LoggedIn', data }];
}

export function logOut(account: Account | undefined, data: { user: string; login: string }): AccountEvent[] {
  return account?.logins.some(({ login }) => login === data.login) ? [{ type: 'LoggedOut', data }] : [];
}

export function createApiKey(
  account: Account | undefined,
  { askedWith, ...data }: { user: string; id: string; name: string; keyHash: string; askedWith?: string },
): AccountEvent[] {
  // A reset that came since the token was checked must not leave this key behind.
  const { logins = [], apiKeys = [] } = account ?? {};
  if (!logins.some(({ login }) => login === askedWith) && !apiKeys.some(({ keyHash }) => keyHash === askedWith))
    throw revoked();
  if (apiKeys.length >= MAX_API_KEYS) throw new Conflict(`An account has at most ${MAX_API_KEYS} API keys.`);
  return [{ type: 'ApiKeyCreated', data }];
}

export function revokeApiKey(account: Account | undefined, data: { user: string; id: string }): AccountEvent[] {
  if (!account?.apiKeys.some(({ id }) => id === data.id)) throw new NotFound('You have no API key with this id.');
  return [{ type: 'ApiKeyRevoked', data }];
}
