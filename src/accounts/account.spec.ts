import { given } from '../../test/support/given.js';
import type { AccountEvent } from './account.events.js';
import { accountAggregate } from './account.js';

it('keeps 200 logins, and then ends the oldest', () => {
  const registered = { type: 'UserRegistered', data: { user: 'u1', username: 'ann', passwordHash: '' } };
  const logins = Array.from({ length: 201 }, (_, n) => ({
    type: 'LoggedIn',
    at: '2030-01-01T00:00:00.000Z',
    data: { user: 'u1', login: `${n}`, expiresAt: new Date(Date.UTC(2030, 1, 1, n)).toISOString() },
  }));
  const oldestAfter = (count: number) =>
    given(accountAggregate, ...([registered, ...logins.slice(0, count)] as AccountEvent[]))?.logins[0]?.login;
  expect([oldestAfter(200), oldestAfter(201)]).toEqual(['0', '1']);
});
