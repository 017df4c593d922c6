import { jest } from '@jest/globals';
import { KeyedLimiter } from './keyed-limiter.js';

afterEach(() => jest.useRealTimers());

it("spaces out one key's turns, not another's, and forgets both", async () => {
  jest.useFakeTimers({ now: 0 });
  const turns = new KeyedLimiter(6);
  const starts = Promise.all(['a', 'a', 'b', 'a'].map((key) => turns.run(key, 100, undefined, async () => Date.now())));
  await jest.runAllTimersAsync();
  expect(await starts).toEqual([0, 100, 0, 200]);
  expect(turns.size).toBe(0);
});
