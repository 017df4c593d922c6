const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Making a format is slow, so each is made once, when it is first used. */
function dateFormat(options: Intl.DateTimeFormatOptions): (time: string) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (time) => (format ??= new Intl.DateTimeFormat(undefined, options)).format(new Date(time));
}

export const formatDate = dateFormat({ dateStyle: 'medium' });
export const formatDateTime = dateFormat({ dateStyle: 'medium', timeStyle: 'short' });
export const formatExactTime = dateFormat({ dateStyle: 'medium', timeStyle: 'medium' });
const formatDay = dateFormat({ month: 'short', day: 'numeric' });

function formatSpan(milliseconds: number): string {
  if (milliseconds < HOUR) return `${Math.floor(milliseconds / MINUTE)} min`;
  return milliseconds < DAY ? `${Math.floor(milliseconds / HOUR)} h` : `${Math.floor(milliseconds / DAY)} d`;
}

/** "5 min ago" or "in 2 h" within a week of now, and the date beyond that. */
export function formatRelative(time: string, now = Date.now()): string {
  const age = now - Date.parse(time);
  if (Math.abs(age) < MINUTE) return 'now';
  if (Math.abs(age) < 7 * DAY) return age > 0 ? `${formatSpan(age)} ago` : `in ${formatSpan(-age)}`;
  return new Date(time).getFullYear() === new Date(now).getFullYear() ? formatDay(time) : formatDate(time);
}
