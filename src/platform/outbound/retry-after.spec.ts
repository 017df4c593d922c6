import { retryAfterMs } from './retry-after.js';

it.each([
  ['120', 120_000],
  ['Thu, 01 Jan 1970 00:01:10 GMT', 60_000],
  ['Thu, 01 Jan 1970 00:00:00 GMT', 0],
  ['99999999', 86_400_000],
  ['soon', undefined],
  [undefined, undefined],
])('Retry-After: %s is %s ms', (header, ms) => expect(retryAfterMs(header, 10_000)).toBe(ms));
