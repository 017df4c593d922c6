import { retryAfterMs } from './retry-after.js';

const [now, HOUR] = [Date.UTC(2026, 0, 1), 3_600_000];
const inHours = (hours: number) => new Date(now + hours * HOUR).toUTCString();

it.each([
  ['120', 120_000],
  ['259200', 72 * HOUR],
  [inHours(3), 3 * HOUR],
  [inHours(-3), 0],
  ['9'.repeat(400), 168 * HOUR],
  ['soon', undefined],
  [undefined, undefined],
])('reads Retry-After %#', (value, ms) => expect(retryAfterMs({ 'retry-after': value }, now)).toBe(ms));

it("measures a date on the server's clock", () => {
  expect(retryAfterMs({ 'retry-after': inHours(50), date: inHours(48) }, now)).toBe(2 * HOUR);
});
