import { claimKey, keyAggregate } from './idempotency-key.js';

const DAY = 24 * 3600 * 1000;
const NOW = Date.parse('2026-01-01');
const claimedAt = (time: number) => keyAggregate.evolve(undefined, { data: { tasks: ['old'] }, at: new Date(time) });
const claimOf = (task: string) => [{ type: 'IdempotencyKeyClaimed', data: { tasks: [task] } }];

it('holds a key for a day', () => {
  expect(claimKey(claimedAt(NOW), ['new'], NOW + DAY - 1)).toEqual([]);
  expect(claimKey(claimedAt(NOW), ['new'], NOW + DAY)).toEqual(claimOf('new'));
});

it('restarts the day of a key that was claimed while the clock was ahead, and keeps its tasks', () => {
  expect(claimKey(claimedAt(NOW + 10 * DAY), ['new'], NOW)).toEqual(claimOf('old'));
});
