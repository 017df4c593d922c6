import { plannedFor, plannedTime, type PollState, stateAtPollStart, UNPOLLED, withNextPollTime } from './poll-state.js';

it('reads a feed again once after an upgrade, whether or not it has changed', () => {
  const read = { etag: '"a"', hash: 'h', fullFetchAt: 1000 };
  const stored = { ...UNPOLLED, ...read, readerVersion: undefined } as unknown as PollState;
  const first = stateAtPollStart(stored, 2000);
  expect(first).toMatchObject({ etag: null, hash: null });
  expect(stateAtPollStart({ ...first, ...read }, 3000)).toMatchObject(read);
});

describe('intervals that subscribers choose', () => {
  const intervals = { eager: 15, patient: 2880 };
  const after = (headers = {}, state = {}) => withNextPollTime({ ...UNPOLLED, ...state }, headers, 0);
  const minutes = (watchers: string[], state = after()) => plannedTime({ watchers, intervals, state }) / 60_000;

  it('give the feed the shortest, so that a long one delays nobody else', () => {
    expect([['patient'], ['patient', 'other'], ['patient', 'eager']].map((users) => minutes(users))).toEqual([
      2880, 60, 15,
    ]);
    expect(plannedFor(null, { state: after() })).toBe(3_600_000);
  });

  it("give way to the publisher's wishes, the back-off and a 410", () => {
    const states = [
      after({ 'cache-control': 'max-age=1800' }),
      after({ 'retry-after': '2400' }),
      after({}, { ttlMinutes: 45 }),
      after({}, { failures: 2 }),
      { ...after(), plannedAt: Infinity },
    ];
    expect(states.map((state) => minutes(['eager'], state))).toEqual([30, 40, 45, 120, Infinity]);
  });
});

it('polls a pushed feed after six hours, or when the lease ends, unless it is failing or a subscriber wants it sooner', () => {
  const hours = (pushedHours: number, pollMinutes?: number, failures = 0) => {
    const state = withNextPollTime({ ...UNPOLLED, failures }, {}, 0);
    return plannedFor(pollMinutes, { state, pushedUntil: pushedHours * 3_600_000 }) / 3_600_000;
  };
  expect([hours(240), hours(3), hours(0), hours(240, 30), hours(240, undefined, 1)]).toEqual([6, 3, 1, 0.5, 1]);
});
