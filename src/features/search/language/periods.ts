import { DAY_MS, HOUR_MS } from '../../../platform/primitives/durations.js';

/** Milliseconds since 1970. `from` is included and `to` is not. */
export interface Period {
  from: number;
  to: number;
}

const DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)?$/i;
const AGE = /^(\d{1,5})([hdwy])$/i;
const UNITS: Record<string, number> = { h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS, y: 365 * DAY_MS };

/** What each prefix makes of the year, month, day or moment that follows it. */
const DATE_PREFIXES: Record<string, (named: Period) => Period> = {
  date: (named) => named,
  since: ({ from }) => ({ from, to: Infinity }),
  after: ({ from }) => ({ from, to: Infinity }),
  before: ({ from }) => ({ from: -Infinity, to: from }),
  until: ({ to }) => ({ from: -Infinity, to }),
};

/** The period of a term such as `since:2024-05` or `before:7d`. Undefined for any other term. */
export function periodOf(term: string, now: number): Period | undefined {
  const [, prefix = '', value = ''] =
    new RegExp(`^(${Object.keys(DATE_PREFIXES).join('|')}):(.+)`, 'i').exec(term) ?? [];
  const named = ageIn(value, now) ?? dateIn(value);
  return named && DATE_PREFIXES[prefix.toLowerCase()]?.(named);
}

function ageIn(text: string, now: number): Period | undefined {
  const [, count, unit = ''] = AGE.exec(text) ?? [];
  return count ? moment(now - Number(count) * (UNITS[unit.toLowerCase()] ?? 0)) : undefined;
}

function dateIn(text: string): Period | undefined {
  const [, year, month, day, time] = DATE.exec(text) ?? [];
  const date = `${year}-${month ?? '01'}-${day ?? '01'}`;
  const start = new Date(`${date}T00:00Z`);
  // `Date` would take 30 February for a day in March.
  if (!year || !start.toJSON()?.startsWith(date)) return undefined;
  if (time) {
    const at = Date.parse((date + time + (/[Z+-]/i.test(time) ? '' : 'Z')).toUpperCase());
    return Number.isNaN(at) ? undefined : moment(at);
  }
  const from = start.getTime();
  return { from, to: day ? from + DAY_MS : start.setUTCMonth(start.getUTCMonth() + (month ? 1 : 12)) };
}

function moment(at: number): Period {
  return { from: at, to: at + 1 };
}
