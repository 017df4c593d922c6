import { given } from '../../../../test/support/given.js';
import type { AccountEvent } from './account.events.js';
import { accountAggregate, createApiKey } from './account.js';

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

it('makes no API key for a token that a reset has ended since it was checked', () => {
  const loggedIn = { type: 'LoggedIn', data: { user: 'u1', login: 'stolen', expiresAt: '2030-01-01T00:00:00.000Z' } };
  const reset = { type: 'PasswordReset', data: { user: 'u1', passwordHash: 'new', keptLogin: null } };
  const key = { user: 'u1', id: 'k1', name: 'Mine', keyHash: 'key', askedWith: 'stolen' };
  const after = (...events: object[]) => createApiKey(given(accountAggregate, ...(events as AccountEvent[])), key);
  expect(after(registered, loggedIn)).toMatchObject([{ type: 'ApiKeyCreated' }]);
  expect(() => after(registered, loggedIn, reset)).toThrow('revoked');
});
