// What changes on a page only because time passes or people visit. A timetable's times and an event's date are not
// that, so a time or a date counts as a clock only where something shows it to be one.
import { parseDate } from '../../../../platform/dates/dates.js';
import { DAY_MS } from '../../../../platform/primitives/durations.js';

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?';
const WEEKDAY = '(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\\b,? ?)';
const DAY = '\\d\\d?(?:st|nd|rd|th)?';
const YEAR = '(?:,? \\d{4})?';
/** A version such as 2.4.12 is none of these. */
const NUMERIC_DATE =
  '\\d{4}-\\d\\d-\\d\\d|\\d\\d?/\\d\\d?/\\d{2,4}|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d\\d\\.\\d\\d\\.\\d\\d';
const DATE = `${WEEKDAY}?(?:${NUMERIC_DATE}|${DAY} ${MONTH}${YEAR}|${MONTH} ${DAY}${YEAR})`;
const ZONE = '(?: ?[ap]\\.?m\\b\\.?)?(?: ?(?:z|utc|gmt|bst|[cemp][sde]?s?t)\\b)?(?: ?[+-]\\d\\d:?\\d\\d)?';
const TIME = `\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?${ZONE}`;
const EXACT_TIME = `\\d\\d?:\\d\\d:\\d\\d(?:\\.\\d+)?${ZONE}`;
const THEN = '(?:t|,? (?:(?:at|um|à|às|a las|alle|[-–|·]) )?)';
const MOMENT = `(?:${DATE}(?:${THEN}${TIME})?|${WEEKDAY}?${TIME}(?:,? (?:on )?${DATE})?)`;
const HOURS = '\\d\\d?:\\d\\d(?: ?[ap]\\.?m\\.?)? ?(?:[-–—]|to|until) ?\\d\\d?:\\d\\d';
const CUE = `updated?|modified|generated|rendered|refreshed|retrieved|checked|served|as of|(?:now|today(?: is)?)(?![:,]? ${HOURS})|it(?: is|['’]s)|(?:current|local|server) (?:time|date)|the time is|clock`;
/** "Updated" in German, French, Spanish, Portuguese and Italian. */
const FOREIGN_CUE = 'stand(?=:)|aktualisiert|mise? à jour|ac?tualizad[oa]|actualización|aggiornat[oa]';
const FOREIGN_AGO =
  '(?:vor|il y a|hace|há) \\d{1,4} (?:se[ckg]|min|st(?:d|unde)|heure|hora|tag|jour|d[ií]a)[a-z]{0,6}|\\d{1,4} (?:second|minut|or|giorn)[aeio] fa';
const UNIT = '(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s?';
const COUNT = '\\d[\\d.,]{0,12}[km]?';

const CLOCKS = new RegExp(
  [
    `\\b(?:${CUE})(?: is| on| at)?[:,]? ${MOMENT}`,
    `\\b(?:${FOREIGN_CUE})(?: ?:)? (?:(?:am|um|le|à|el|a las|em|às|il|alle) )?${MOMENT}`,
    `\\b(?:${FOREIGN_AGO})\\b`,
    `(?:${DATE}${THEN})?(?<![\\d:])${EXACT_TIME}`,
    `\\b(?:(?:about |over |less than )?(?:\\d{1,4}|an?|one|a few) ?(?:${UNIT}|[smhdw])|moments?) ago\\b|\\bjust now\\b|(?<=(?:updated|posted|published):? )(?:yesterday|today)\\b`,
    '\\b(?:\\d{1,3} ?d )?\\d\\d? ?h \\d\\d? ?m(?: \\d\\d? ?s)?(?= left| remaining)|(?<=ends in:? )(?:\\d{1,3} ?[a-z]{1,7},? ?){1,4}',
    '\\b(?:generated|rendered|loaded|served) in [\\d.,]{1,12} ?(?:ms|s|sec|seconds)\\b',
    `(?<![\\d.,])${COUNT} (?:views?|visit(?:or)?s?|hits|(?:people|users|others) (?:are )?(?:online|viewing|watching))\\b`,
    `\\b(?:views|visitors|visits|hits): ?${COUNT}`,
  ].join('|'),
  'gi',
);
const ONLY_A_MOMENT = new RegExp(`^${MOMENT}$`, 'i');
const HAS_DATE = new RegExp(DATE, 'i');
const UNAMBIGUOUS_DATE = new RegExp(`\\d{4}-\\d\\d-\\d\\d|(?:${DAY} ${MONTH}|${MONTH} ${DAY}),? \\d{4}`, 'i');
const CLOCK = '\0';
/** How far a day's noon can be from now while it is that day somewhere. */
const TODAY_MS = 1.25 * DAY_MS;

/** A line with each clock or counter in it made the same. No clock shows a day that is still to come. */
export function withoutClocks(line: string, now: number): string {
  if (ONLY_A_MOMENT.test(line)) return CLOCK;
  return line.replace(CLOCKS, (found) => {
    const date = UNAMBIGUOUS_DATE.exec(found)?.[0];
    return date && (noonOf(date) ?? 0) - now > TODAY_MS ? found : CLOCK;
  });
}

/** A line that is only a date is a clock while it gives today's, and otherwise the date of something. */
export function isAnotherDay(line: string, now: number): boolean {
  const date = ONLY_A_MOMENT.test(line) ? HAS_DATE.exec(line)?.[0] : undefined;
  if (date === undefined) return false;
  const time = noonOf(/\d{4}/.test(date) ? date : `${date} ${new Date(now).getUTCFullYear()}`);
  return time === null || Math.abs(now - time) > TODAY_MS;
}

function noonOf(date: string): number | null {
  const midnight = parseDate(date);
  return midnight === null ? null : midnight + DAY_MS / 2;
}
