const HOUR = 3_600_000;

/** Hours east of UTC. IST is left out: India, Ireland and Israel all use it. CST is American, as in RFC 822. */
const NAMES_BY_OFFSET: [number, string][] = [
  [-10, 'hst'],
  [-9, 'akst'],
  [-8, 'pst akdt'],
  [-7, 'mst pdt'],
  [-6, 'cst mdt'],
  [-5, 'est cdt cot pet'],
  [-4, 'edt ast clt'],
  [-3.5, 'nst'],
  [-3, 'adt art brt clst uyt'],
  [-2.5, 'ndt'],
  [-2, 'brst'],
  [0, 'z ut utc gmt wet'],
  [1, 'bst cet met mez west wat'],
  [2, 'cest cedt mest mesz eet sast cat'],
  [3, 'eest msk eat trt idt'],
  [4, 'msd'],
  [5, 'pkt'],
  [5.75, 'npt'],
  [7, 'ict wib'],
  [8, 'awst hkt sgt myt pht wita'],
  [9, 'jst kst wit'],
  [9.5, 'acst'],
  [10, 'aest'],
  [10.5, 'acdt'],
  [11, 'aedt'],
  [12, 'nzst'],
  [13, 'nzdt'],
];
const OFFSETS = new Map(NAMES_BY_OFFSET.flatMap(([hours, names]) => names.split(' ').map((name) => [name, hours])));
const REGIONS = new Map([
  ['et', 'america/new_york'],
  ['ct', 'america/chicago'],
  ['mt', 'america/denver'],
  ['pt', 'america/los_angeles'],
]);
const formats = new Map<string, Intl.DateTimeFormat>();

/** The instant at which clocks in a zone, named in lower case, show this time. Null for an unknown zone. */
export function toUtc(clock: number, name: string): number | null {
  const zone = REGIONS.get(name) ?? name;
  const hours = OFFSETS.get(zone);
  if (hours !== undefined) return clock - hours * HOUR;
  const format = zone.includes('/') ? offsetFormat(zone) : null;
  // The offset depends on the instant, so the first estimate is corrected once.
  return format && clock - offsetAt(clock - offsetAt(clock, format), format);
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat | null {
  try {
    const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    formats.set(timeZone, format);
    return format;
  } catch {
    return null;
  }
}

function offsetAt(instant: number, format: Intl.DateTimeFormat): number {
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
  return Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60) * HOUR;
}
