import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import type { Scope } from '../../../platform/http/access.js';
import { Conflict, Forbidden, NotFound, Unauthorised } from '../../../platform/primitives/problems.js';
import type { AccountEvent } from './account.events.js';

const MAX_LOGINS = 200;
const MAX_API_KEYS = 100;

/** The expiry of a reader app's login. Some apps keep their token for good, and cannot log in again by themselves. */
export const NEVER = '9999-12-31T00:00:00.000Z';

type DataOf<Type> = Extract<AccountEvent, { type: Type }>['data'];

export interface Account {
  username: string;
  /** Where the stream has the password's hash. This state is copied into MongoDB, so it must not hold the hash itself. */
  passwordRevision: number;
  createdAt: string;
  logins: { login: string; expiresAt: string }[];
  apiKeys: { id: string; name: string; keyHash: string; scope: Scope; createdAt: string; expiresAt: string | null }[];
  /** Missing or null for the server's quota. */
  quotaBytes?: number | null;
  disabled?: boolean;
  /** The single sign-on identity that may log in. */
  signOn?: { subject: string; atSignUp: boolean } | null;
}

/** What a login rests on: the revision of the password hash that matched, or a single sign-on identity. */
export type Proof = { revision: number } | { subject: string };

export function evolveAccount(account: Account | undefined, event: Stamped<AccountEvent>): Account | undefined {
  const { type, data, at, revision } = event;
  if (type === 'UserRegistered') {
    return { username: data.username, passwordRevision: revision, createdAt: at, logins: [], apiKeys: [] };
  }
  if (!account) return undefined;
  const { logins, apiKeys } = account;
  switch (type) {
    case 'PasswordReset': {
      const kept = logins.filter(({ login }) => login === data.keptLogin);
      // Whoever had the old password may have linked an identity of their own.
      const unlinked = account.signOn?.atSignUp === false && { signOn: null };
      return { ...account, passwordRevision: revision, logins: kept, apiKeys: [], ...unlinked };
    }
    case 'LoggedIn': {
      // The oldest is found by the order of the log. Going by times, a wrong clock would end valid logins for good.
      const oldest = logins.length < MAX_LOGINS ? undefined : logins.find(({ expiresAt }) => expiresAt !== NEVER);
      const added = { login: data.login, expiresAt: data.expiresAt };
      return { ...account, logins: [...logins.filter((login) => login !== oldest), added] };
    }
    case 'LoggedOut':
      return { ...account, logins: logins.filter(({ login }) => login !== data.login) };
    case 'ApiKeyCreated': {
      const { id, name, keyHash, scope = 'all', expiresAt = null } = data;
      return { ...account, apiKeys: [...apiKeys, { id, name, keyHash, scope, createdAt: at, expiresAt }] };
    }
    case 'ApiKeyRevoked':
      return { ...account, apiKeys: apiKeys.filter(({ id }) => id !== data.id) };
    case 'QuotaSet':
      return { ...account, quotaBytes: data.quotaBytes };
    case 'AccountDisabled':
    case 'AccountEnabled':
      return { ...account, disabled: type === 'AccountDisabled' };
    case 'SignOnLinked':
      return { ...account, signOn: { subject: data.subject, atSignUp: data.atSignUp } };
    case 'SignOnUnlinked':
      return { ...account, signOn: null };
  }
}

export const accountAggregate: Aggregate<Account | undefined, AccountEvent> = {
  initial: () => undefined,
  evolve: evolveAccount,
  snapshotVersion: 2,
  sizeOf: (account) => 200 * ((account?.logins.length ?? 0) + (account?.apiKeys.length ?? 0)),
};

export function wrongCredentials(): Unauthorised {
  return new Unauthorised('The username or the password is wrong.');
}

/** Refuses the login if the password was reset, or the identity unlinked, after the proof was checked. */
export function logIn(account: Account | undefined, proof: Proof, data: DataOf<'LoggedIn'>): AccountEvent[] {
  const holds =
    'subject' in proof ? account?.signOn?.subject === proof.subject : account?.passwordRevision === proof.revision;
  if (!holds) throw wrongCredentials();
  if (account?.disabled) throw new Forbidden('The operator has disabled this account.');
  return hasLogin(account, data.login) ? [] : [{ type: 'LoggedIn', data }];
}

export function logOut(account: Account | undefined, data: DataOf<'LoggedOut'>): AccountEvent[] {
  return hasLogin(account, data.login) ? [{ type: 'LoggedOut', data }] : [];
}

export function resetPassword(account: Account | undefined, data: DataOf<'PasswordReset'>): AccountEvent[] {
  if (data.keptLogin !== null) requireLogin(account, data.keptLogin);
  return [{ type: 'PasswordReset', data }];
}

export function createApiKey(
  account: Account | undefined,
  login: string,
  data: DataOf<'ApiKeyCreated'>,
): AccountEvent[] {
  const { apiKeys } = requireLogin(account, login);
  if (apiKeys.length >= MAX_API_KEYS) throw new Conflict(`An account has at most ${MAX_API_KEYS} API keys.`);
  return [{ type: 'ApiKeyCreated', data }];
}

export function revokeApiKey(
  account: Account | undefined,
  login: string,
  data: DataOf<'ApiKeyRevoked'>,
): AccountEvent[] {
  const { apiKeys } = requireLogin(account, login);
  if (!apiKeys.some(({ id }) => id === data.id)) throw new NotFound('You have no API key with this id.');
  return [{ type: 'ApiKeyRevoked', data }];
}

export function setQuota(account: Account | undefined, data: DataOf<'QuotaSet'>): AccountEvent[] {
  return account && (account.quotaBytes ?? null) !== data.quotaBytes ? [{ type: 'QuotaSet', data }] : [];
}

export function setDisabled(account: Account | undefined, user: string, disabled: boolean): AccountEvent[] {
  if (!account || (account.disabled ?? false) === disabled) return [];
  return [{ type: disabled ? 'AccountDisabled' : 'AccountEnabled', data: { user } }];
}

export function linkSignOn(account: Account | undefined, login: string, user: string, subject: string): AccountEvent[] {
  const { signOn } = requireLogin(account, login);
  if (signOn && signOn.subject !== subject)
    throw new Conflict('This account is linked to another identity. Unlink that first.');
  return signOn ? [] : [{ type: 'SignOnLinked', data: { user, subject, atSignUp: false } }];
}

export function unlinkSignOn(account: Account | undefined, login: string, user: string): AccountEvent[] {
  const { signOn, passwordRevision } = requireLogin(account, login);
  if (signOn?.atSignUp && passwordRevision === 0)
    throw new Conflict('Set a password first, or there would be no way to sign in.');
  return signOn ? [{ type: 'SignOnUnlinked', data: { user } }] : [];
}

function hasLogin(account: Account | undefined, hash: string): boolean {
  return account?.logins.some(({ login }) => login === hash) ?? false;
}

/** A password reset may have ended the caller's login since the request's token was checked. */
function requireLogin(account: Account | undefined, login: string): Account {
  if (account && hasLogin(account, login)) return account;
  throw new Unauthorised('Authorization: the token has been revoked.');
}
