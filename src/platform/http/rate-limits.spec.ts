import { setImmediate as tick } from 'node:timers/promises';
import type { Settings } from '../config/settings.js';
import { TooMany } from '../primitives/problems.js';
import { RateLimits } from './rate-limits.js';

const FAILURES = { what: 'failures', perMinute: 10 };

async function thirtyAtOnce(work: () => Promise<unknown>) {
  const limits = new RateLimits({ RATE_LIMIT: true } as Settings);
  const outcomes = await Promise.allSettled(Array.from({ length: 30 }, () => limits.attempt(FAILURES, 'key', work)));
  return outcomes.filter((outcome) => outcome.status === 'rejected' && outcome.reason instanceof TooMany).length;
}

it('refuses none of many attempts at once that succeed', async () => {
  expect(await thirtyAtOnce(() => tick())).toBe(0);
});

it('lets no more than the limit fail, however many come at once', async () => {
  expect(await thirtyAtOnce(() => tick().then(() => Promise.reject(new Error('Wrong'))))).toBe(20);
});
