import type { Erasure, Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Scope } from '../../../platform/http/access.js';
import { sha256 } from '../../../platform/primitives/ids.js';

/** In `account-USER`. Tokens and keys appear only as hashes. */
export type AccountEvent =
  | Event<'UserRegistered', { user: string; username: string; passwordHash: string }>
  | Event<'PasswordReset', { user: string; passwordHash: string; keptLogin: string | null }>
  | Event<'LoggedIn', { user: string; login: string; expiresAt: string }>
  | Event<'LoggedOut', { user: string; login: string }>
  | Event<
      'ApiKeyCreated',
      { user: string; id: string; name: string; keyHash: string; scope?: Scope; expiresAt?: string | null }
    >
  | Event<'ApiKeyRevoked', { user: string; id: string }>
  | Event<'QuotaSet', { user: string; quotaBytes: number | null }>
  | Event<'AccountDisabled' | 'AccountEnabled', { user: string }>
  | Event<'SignOnLinked', { user: string; subject: string; atSignUp: boolean }>
  | Event<'SignOnUnlinked', { user: string }>;

/** In `username-HASH`. The claim is what commits a sign-up. */
export type UsernameEvent =
  Event<'UsernameClaimed', { user: string }> | Event<'UsernameReleased' | 'SignUpCancelled', { user: string }>;

/** Commits an account's erasure: from here on no token or password of it works. */
export type AccountClosed = Erasure<'AccountClosed', { user: string }>;

/** Follows the erasure of the user's own streams, so that no later event can bring back what projections delete. */
export type AccountErased = Erasure<'AccountErased', { user: string }>;

export const accountEvents: EventKinds<AccountEvent | UsernameEvent | AccountClosed | AccountErased> = {
  UserRegistered: { secrets: ['passwordHash'] },
  PasswordReset: { secrets: ['passwordHash', 'keptLogin'] },
  LoggedIn: { secrets: ['login'] },
  LoggedOut: { secrets: ['login'] },
  ApiKeyCreated: { secrets: ['keyHash'] },
  ApiKeyRevoked: {},
  QuotaSet: {},
  AccountDisabled: {},
  AccountEnabled: {},
  SignOnLinked: { secrets: ['subject'] },
  SignOnUnlinked: {},
  UsernameClaimed: {},
  UsernameReleased: {},
  SignUpCancelled: {},
  AccountClosed: { erases: true },
  AccountErased: { erases: true },
};

export function accountStream(user: string): string {
  return `account-${user}`;
}

/** Names that differ only in case or in Unicode form are one name. */
export function usernameStream(username: string): string {
  return `username-${sha256(username.normalize('NFKC').toUpperCase().toLowerCase())}`;
}
