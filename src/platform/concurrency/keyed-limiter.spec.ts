import { jest } from '@jest/globals';
import { KeyedLimiter } from './keyed-limiter.js';

afterEach(() => jest.useRealTimers());

it("spaces out one key's tasks, not another's, and forgets both keys", async () => {
  jest.useFakeTimers({ now: 0 });
  const limiter = new KeyedLimiter(6, 100);
  const starts = Promise.all(['a', 'a', 'b', 'a'].map((key) => limiter.run(key, async () => Date.now())));
  await jest.runAllTimersAsync();
  expect(await starts).toEqual([0, 100, 0, 200]);
  expect(limiter.size).toBe(0);
});

it('removes a waiting task when its signal aborts, and lets a running one keep its slot', async () => {
  const limiter = new KeyedLimiter(1);
  const abort = new AbortController();
  const ran: string[] = [];
  let finish!: (result: string) => void;
  const running = limiter.run('a', () => new Promise<string>((resolve) => (finish = resolve)), abort.signal);
  const waiting = limiter.run('a', async () => ran.push('aborted'), abort.signal);
  const next = limiter.run('a', async () => ran.push('next'));

  abort.abort(new Error('Cancelled.'));
  await expect(waiting).rejects.toThrow('Cancelled.');
  expect(ran).toEqual([]);

  finish('done');
  expect(await running).toBe('done');
  await next;
  expect(ran).toEqual(['next']);
});
