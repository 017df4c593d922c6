import { DAY_MS } from '../../platform/primitives/durations.js';
import { limitOf, retentionAggregate, startIfDue, startNow } from './retention.js';

const NOW = Date.parse('2027-01-01T00:00:00Z');
const daysAgo = (days: number) => new Date(NOW - days * DAY_MS).toISOString();
const after = (state, event, actor = null) =>
  retentionAggregate.evolve(state, { ...event, actor, at: daysAgo(0), revision: 0 });
const finished = (days: number) => ({ type: 'RetentionFinished', data: { discoveredBefore: daysAgo(days) } });

it('goes on with a scheduled run only as far as the setting now allows', () => {
  const initial = retentionAggregate.initial();
  const state = after(initial, startIfDue(initial, 9, NOW)[0]);
  expect([1, 9, 90, undefined].map((days) => limitOf(state.unfinished, days, NOW))).toEqual([
    daysAgo(9),
    daysAgo(9),
    daysAgo(90),
    undefined,
  ]);
  expect(after(state, finished(90)).unfinished).toBeNull();
});

it("goes on with an operator's run whatever the setting, also after a milder run", () => {
  const started = after(retentionAggregate.initial(), startNow(9, 90, NOW), 'operator');
  const state = after(started, finished(90));
  expect([90, undefined].map((days) => limitOf(state.unfinished, days, NOW))).toEqual([daysAgo(9), daysAgo(9)]);
  expect(after(state, finished(9)).unfinished).toBeNull();
});
