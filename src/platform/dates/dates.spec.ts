import fc from 'fast-check';
import { parseDate } from './dates.js';

it.each([
  'Tue, 05 Mar 2024 14:30:00 GMT',
  ' Tuesday,\n 5 MARCH 24 14:30 UT ',
  'Fri, 5 Mar 2024 15:30:00 +01:00',
  'Tue,05 Mar 2024 15:30:00 +0100 (CET)',
  'Tue, 05 Mar 2024 20:00:00 GMT+5:30',
  'Tue, 05 Mar 2024 09:30:00 -0500 EST',
  'Wed, 06 Mar 2024 01:30:00 AEDT',
  'Tue Mar 5 09:30:00 EST 2024',
  'Tue Mar 05 14:30:00 +0000 2024',
  'Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)',
  'Tuesday, 05-Mar-24 14:30:00 GMT',
  'March 5th, 2024 at 2:30 p.m.',
  'Mar. 5, 2024 9:30AM ET',
  'March 5, 2024 6:30 AM Pacific Standard Time',
  '5 Mar 2024 20:00 Asia/Kolkata',
  '2024-03-05T14:30:00.000000Z',
  '2024-03-05t16:30+02',
  '2024-03-05 14:30:00',
  '2024-03-05T15:30:00+01:00[Europe/Paris]',
  '20240305T143000Z',
  '2024/3/5 23:30 JST',
  '2024年3月5日 下午2:30',
  '05.03.2024 15:30 Uhr MEZ',
  'Di, 05 Mär 2024 15:30:00 +0100',
  'mar., 05 mars 2024 15h30 CET',
  'martes, 5 de marzo de 2024 14:30',
  'Вт, 05 марта 2024 17:30:00 MSK',
  '1709649000',
])('reads %j', (written) => {
  expect(parseDate(written)).toBe(Date.UTC(2024, 2, 5, 14, 30));
});

it.each([
  ['2024-03-05', '2024-03-05T00:00Z'],
  ['2024-03-05+01:00', '2024-03-04T23:00Z'],
  ['Mar, 02 Abr 2024', '2024-04-02T00:00Z'],
  ['Seg, 24 Set 2018 19:42:40 -0300', '2018-09-24T22:42:40Z'],
  ['13/03/2024', '2024-03-13T00:00Z'],
  ['03/13/2024 12:05 am', '2024-03-13T00:05Z'],
  ['5 Jul 2024 10:00 ET', '2024-07-05T14:00Z'],
  ['5 Sept 99 24:00 Z', '1999-09-06T00:00Z'],
])('reads %j as %s', (written, instant) => {
  expect(parseDate(written)).toBe(Date.parse(instant));
});

it.each([
  '',
  'yesterday',
  'Episode 12',
  '2024',
  '03/05/2024',
  '30 Feb 2024',
  '2024-13-01',
  '5 Mar 2024 25:00',
  '5 Mar 2024 10:00 XYZ',
  '5 Mar 2024 10:00 IST',
  '5 Mar 2024 10:00 +9900',
  '2024-03-05T014:30:00-05:00',
  '0000-00-00 00:00:00',
  '0001-01-01T00:00:00Z',
  'Thu, 01 Jan 1970 01:00:00 +0100',
])('does not guess at %j', (written) => {
  expect(parseDate(written)).toBeNull();
});

it('reads any instant back, in any offset', () => {
  const instants = fc.integer({ min: 86_400, max: 4_000_000_000 }).map((seconds) => seconds * 1000);
  fc.assert(
    fc.property(instants, fc.integer({ min: -48, max: 56 }), (instant, quarters) => {
      const clock = new Date(instant + quarters * 900_000);
      const offset = (quarters < 0 ? '-' : '+') + new Date(Math.abs(quarters) * 900_000).toISOString().slice(11, 16);
      expect(parseDate(clock.toISOString().replace('Z', offset))).toBe(instant);
      expect(parseDate(clock.toUTCString().replace('GMT', offset.replace(':', '')))).toBe(instant);
    }),
    { seed: 4, numRuns: 500 },
  );
});

it('gives null or a storable instant for any jumble of date parts', () => {
  const part = fc.constantFrom(...'2024 0001 9999 5 03 31 99 Mar Tue T Z pm EST a/b - + : . / , ('.split(' '), ' ');
  fc.assert(
    fc.property(fc.array(part, { maxLength: 14, size: 'max' }), (parts) => {
      const date = parseDate(parts.join(''));
      expect(date === null || (Number.isInteger(date) && Math.abs(date) < 2 ** 47)).toBe(true);
    }),
    { seed: 5, numRuns: 3000 },
  );
});
