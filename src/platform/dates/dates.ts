import { monthNumber } from './months.js';
import { toUtc } from './time-zones.js';

interface Day {
  year: number;
  month: number;
  day: number;
}

const MAX_LENGTH = 100;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?)?(?=$|z|[ +-])/;
const DAY_WITH_OFFSET = /^(\d{4}-\d\d-\d\d|[^:]* \d{4}) ?(?=[+-]\d\d:?\d\d$)/;
const HALF_OF_DAY_FIRST = /(?:(上午|午前|오전)|下午|午後|오후) ?([\d:]+)/;
const AMERICAN_ZONE = /\b(eastern|central|mountain|pacific) (?:(standard|daylight) )?time\b/;
const TIME = /(?<![\d:+]|\d\d:\d\d.*)(\d\d?)[:h](\d\d?)(?::(\d\d?)(?:[.,:](\d+))?)?(?!\d) ?(?:([ap])\.?m\b\.?)?/;
const ZONE =
  /^ ?(?:uhr\b ?)?([a-z]+(?:\/[a-z_/-]+)?)? ?(?:([+-]) ?(\d\d?):?(\d\d)?(?!\d))?(?: ?(?:[a-z]{1,5}$|\(.*\)|\[.*\]))?/;
const WORD = String.raw`(\p{L}[\p{L}\p{M}]*)\.?`;
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th|er|º)?\.?`;
const GAP = String.raw`(?:[ ,/-]+(?:(?:de|del|of) )?)`;
const YEAR = String.raw`(\d{4}|\d\d)`;
const dayPattern = (pattern: string): RegExp => new RegExp(String.raw`^\D*?${pattern}\D*$`, 'u');
const YEAR_FIRST = dayPattern(String.raw`(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)`);
const YEAR_LAST = dayPattern(String.raw`(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})`);
const DAY_THEN_NAME = dayPattern(`${DAY}${GAP}?${WORD}${GAP}?${YEAR}`);
const NAME_THEN_DAY = dayPattern(`${WORD}${GAP}?${DAY}${GAP}${YEAR}`);
const YEAR_THEN_NAME = dayPattern(String.raw`(\d{4})\.?${GAP}${WORD}${GAP}${DAY}`);

/** Reads a date as publishers write it, to epoch milliseconds. What is garbled or ambiguous is null. */
export function parseDate(written: string): number | null {
  if (written.length > MAX_LENGTH) return null;
  const text = written.trim().toLowerCase().replace(/\s+/g, ' ').replace('−', '-');
  const date = /^1\d{9}(?:\d{3})?$/.test(text) ? Number(text.padEnd(13, '0')) : parseDateAndTime(normaliseTime(text));
  // Programs write zero, the first day of 1970 in some zone, for "no date".
  return date === null || Math.abs(date) < 86_400_000 ? null : date;
}

/** Rewrites the rarer spellings of a time as the usual one. */
function normaliseTime(text: string): string {
  return text
    .replace(
      COMPACT,
      (_, year: string, month: string, day: string, hour = '00', minute = '00', second = '00') =>
        `${year}-${month}-${day} ${hour}:${minute}:${second}`,
    )
    .replace(DAY_WITH_OFFSET, '$1 00:00')
    .replace(HALF_OF_DAY_FIRST, (_, morning: string | undefined, time: string) => ` ${time} ${morning ? 'am' : 'pm'}`)
    .replace(AMERICAN_ZONE, (_, region: string, season: string = '') => `${region.charAt(0)}${season.charAt(0)}t`);
}

function parseDateAndTime(text: string): number | null {
  const time = TIME.exec(text);
  if (!time) return midnight(parseDay(text));

  const after = text.slice(time.index + time[0].length);
  const [zone = '', name, sign, hours = 0, minutes = 0] = ZONE.exec(after) ?? [];
  const day = midnight(parseDay(`${text.slice(0, time.index)} ${after.slice(zone.length)}`));
  const sinceMidnight = timeOfDay(time);
  if (day === null || sinceMidnight === null) return null;
  if (sign === undefined) return toUtc(day + sinceMidnight, name ?? 'utc');
  if (Number(hours) > 14 || Number(minutes) > 59) return null;
  return day + sinceMidnight - Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function timeOfDay([, hours, minutes, seconds = '0', fraction = '', half]: RegExpExecArray): number | null {
  const [written, minute, second] = [Number(hours), Number(minutes), Number(seconds)];
  const hour = half === undefined || written > 12 ? written : (written % 12) + (half === 'p' ? 12 : 0);
  if (hour > 24 || (hour === 24 && minute + second > 0) || minute > 59 || second > 60) return null;
  return ((hour * 60 + minute) * 60 + second) * 1000 + Number(fraction.slice(0, 3).padEnd(3, '0'));
}

function parseDay(text: string): Day | null {
  let parts;
  if ((parts = YEAR_FIRST.exec(text))) return dayOf(parts[1], Number(parts[2]), parts[3]);
  if ((parts = DAY_THEN_NAME.exec(text)) && monthNumber(parts[2]))
    return dayOf(parts[3], monthNumber(parts[2]), parts[1]);
  if ((parts = NAME_THEN_DAY.exec(text))) return dayOf(parts[3], monthNumber(parts[1]), parts[2]);
  if ((parts = YEAR_THEN_NAME.exec(text))) return dayOf(parts[1], monthNumber(parts[2]), parts[3]);
  if (!(parts = YEAR_LAST.exec(text))) return null;

  const [, first, separator, second, year] = parts;
  // Only the day comes first with dots. Otherwise 01/02/2024 could be either.
  if (separator === '.' || Number(first) > 12 || Number(first) === Number(second))
    return dayOf(year, Number(second), first);
  return Number(second) > 12 ? dayOf(year, Number(first), second) : null;
}

function dayOf(writtenYear: string | undefined, month: number | undefined, day: string | undefined): Day | null {
  if (writtenYear === undefined || month === undefined) return null;
  // RFC 5322's rule for two digits.
  const century = writtenYear.length > 2 ? 0 : Number(writtenYear) < 50 ? 2000 : 1900;
  return { year: century + Number(writtenYear), month, day: Number(day) };
}

function midnight(day: Day | null): number | null {
  if (day === null || day.year < 1000 || day.year > 2999) return null;
  const date = new Date(Date.UTC(day.year, day.month - 1, day.day));
  return date.getUTCMonth() === day.month - 1 && date.getUTCDate() === day.day ? date.getTime() : null;
}
