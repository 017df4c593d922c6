import { given } from '../../../../test/support/given.js';
import type { AccountEvent } from './account.events.js';
import { accountAggregate, createApiKey, linkSignOn, NEVER } from './account.js';

const registered = { type: 'UserRegistered', data: { user: 'u1', username: 'ann', passwordHash: '' } };

it('keeps 200 logins, and then ends the oldest', () => {
  const logins = Array.from({ length: 201 }, (_, n) => ({
    type: 'LoggedIn',
    at: '2030-01-01T00:00:00.000Z',
    data: { user: 'u1', login: `${n}`, expiresAt: new Date(Date.UTC(2030, 1, 1, n)).toISOString() },
  }));
  const oldestAfter = (count: number) =>
    given(accountAggregate, ...([registered, ...logins.slice(0, count)] as AccountEvent[]))?.logins[0]?.login;
  expect([oldestAfter(200), oldestAfter(201)]).toEqual(['0', '1']);
});

it("keeps a new login and an app's, though 200 were made while the clock was ahead", () => {
  const loggedIn = (login: string, expiresAt: string) => ({ type: 'LoggedIn', data: { user: 'u1', login, expiresAt } });
  const ahead = Array.from({ length: 200 }, (_, n) => loggedIn(`${n}`, '2030-02-10T00:00:00.000Z'));
  const events = [registered, loggedIn('app', NEVER), ...ahead, loggedIn('new', '2030-01-31T00:00:00.000Z')];
  const logins = given(accountAggregate, ...(events as AccountEvent[]))?.logins.map(({ login }) => login);
  expect(logins).toEqual(['app', ...ahead.slice(2).map(({ data }) => data.login), 'new']);
});

it('makes no API key for a token that a reset has ended since it was checked', () => {
  const loggedIn = { type: 'LoggedIn', data: { user: 'u1', login: 'stolen', expiresAt: '2030-01-01T00:00:00.000Z' } };
  const reset = { type: 'PasswordReset', data: { user: 'u1', passwordHash: 'new', keptLogin: null } };
  const key = { user: 'u1', id: 'k1', name: 'Mine', keyHash: 'key' };
  const after = (...events: object[]) =>
    createApiKey(given(accountAggregate, ...(events as AccountEvent[])), 'stolen', key);
  expect(after(registered, loggedIn)).toMatchObject([{ type: 'ApiKeyCreated' }]);
  expect(() => after(registered, loggedIn, reset)).toThrow('revoked');
});

it('links no second identity, which could then be unlinked from an account that has no password', () => {
  const linked = { type: 'SignOnLinked', data: { user: 'u1', subject: 'first', atSignUp: true } };
  const loggedIn = { type: 'LoggedIn', data: { user: 'u1', login: 'mine', expiresAt: NEVER } };
  const account = given(accountAggregate, ...([registered, linked, loggedIn] as AccountEvent[]));
  expect(linkSignOn(account, 'mine', 'u1', 'first')).toEqual([]);
  expect(() => linkSignOn(account, 'mine', 'u1', 'second')).toThrow('Unlink that first');
});
