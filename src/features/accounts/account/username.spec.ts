import { given } from '../../../../test/support/given.js';
import type { UsernameEvent } from './account.events.js';
import { cancelSignUp, usernameAggregate } from './username.js';

const cancelAfter = (...types: UsernameEvent['type'][]) =>
  cancelSignUp(given(usernameAggregate, ...types.map((type) => ({ type, data: { user: 'u1' } }))), 'u1');

it('cancels an unfinished sign-up once, and never one that got its name', () => {
  expect(cancelAfter()).toMatchObject({ events: [{ type: 'SignUpCancelled' }], result: true });
  expect(cancelAfter('SignUpCancelled')).toEqual({ events: [], result: true });
  expect(cancelAfter('UsernameClaimed', 'UsernameReleased')).toEqual({ events: [], result: false });
});
