import { nextPollAt, type PollTiming } from './cadence.js';

const HOUR = 3_600_000;
const now = Date.UTC(2024, 2, 5);
const inHours = (hours: number) => new Date(now + hours * HOUR).toUTCString();

it.each<[string, Partial<PollTiming>, number]>([
  ['by default', {}, 1],
  ['with the most jitter', { random: 1 }, 1.1],
  ['when quiet for ten days', { lastChangeAt: now - 240 * HOUR }, 5],
  ['when quiet for years', { lastChangeAt: 0 }, 12],
  ['for a ttl', { ttlMinutes: 180 }, 3],
  ['for a short max-age', { headers: { 'cache-control': 'max-age=60' } }, 1],
  ['for a max-age, less the age', { headers: { 'cache-control': 'public, Max-Age=14400', age: '3600' } }, 3],
  ['for a max-age of a year', { headers: { 'cache-control': 'max-age=31536000' }, random: 1 }, 24],
  ['for a limit meant for proxies', { headers: { 'cache-control': 's-maxage=14400' } }, 1],
  ['for Expires, on the server’s clock', { headers: { expires: inHours(9), date: inHours(5) } }, 4],
  ['for Expires under a max-age', { headers: { expires: inHours(9), 'cache-control': 'max-age=0' } }, 1],
  ['for an invalid Expires', { headers: { expires: '-1' } }, 1],
  ['after one failure', { failures: 1 }, 1],
  ['after four failures', { failures: 4 }, 8],
  ['after years of failures', { failures: 5000 }, 24],
  ['for a long Retry-After', { failures: 1, headers: { 'retry-after': '172800' } }, 48],
])('waits as it should %s', (_, timing, hours) => {
  const usual = { now, random: 0, headers: {}, ttlMinutes: null, lastChangeAt: now, failures: 0 };
  expect((nextPollAt({ ...usual, ...timing }) - now) / HOUR).toBeCloseTo(hours);
});
