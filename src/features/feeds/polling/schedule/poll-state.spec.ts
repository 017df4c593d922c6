import { type PollState, stateAtPollStart, UNPOLLED } from './poll-state.js';

it('reads a feed again once after an upgrade, whether or not it has changed', () => {
  const read = { etag: '"a"', hash: 'h', fullFetchAt: 1000 };
  const stored = { ...UNPOLLED, ...read, readerVersion: undefined } as unknown as PollState;
  const first = stateAtPollStart(stored, 2000);
  expect(first).toMatchObject({ etag: null, hash: null });
  expect(stateAtPollStart({ ...first, ...read }, 3000)).toMatchObject(read);
});
