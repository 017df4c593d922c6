import type { Options } from './options.js';
import type { Report, Result } from './report.js';
import { type Line, LINES } from './targets.js';

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const withUnit = (value: number | undefined, unit: string) =>
  value === undefined ? '' : digits.format(value) + (/^[/×]/.test(unit) ? unit : ` ${unit}`);

function cells(line: Line, { miniflux, feedlog }: Report) {
  const { label, unit, must, aim, bound } = line;
  const [row, figure] = line.from;
  // A figure whose answers were wrong is not shown.
  const failed = [miniflux, feedlog].map((result) => result?.failures[row.split('/')[0]!] !== undefined);
  const [theirs, ours] = [miniflux, feedlog].map((result, i) => (failed[i] ? undefined : result?.rows[row]?.[figure]));
  const figures = [theirs, ours].map((value, i) => (failed[i] ? 'FAILED' : withUnit(value, unit)));
  if (!figures.some(Boolean)) return [];
  const isRate = unit.endsWith('/s');
  const ratio = theirs && ours ? (isRate ? ours / theirs : theirs / ours) : undefined;

  const targets = [withUnit(must, '×'), bound && `${isRate ? '≥' : '≤'} ${withUnit(bound, unit)}`].filter(Boolean);
  const verdicts = failed[1] ? [false] : [];
  if (must && ratio) verdicts.push(ratio >= must);
  if (bound && ours !== undefined) verdicts.push(isRate ? ours >= bound : ours <= bound);
  const met = verdicts.includes(false) ? 'NO' : aim && ratio && ratio >= aim ? 'yes, aim too' : 'yes';
  return [
    [label, ...figures, withUnit(ratio, '×'), targets.join(', '), withUnit(aim, '×'), verdicts.length ? met : ''],
  ];
}

/** On EventStoreDB the target is to beat Miniflux on each timed row. Sizes lack its share, so they are not judged. */
const onEventStore = (line: Line): Line => ({
  ...line,
  must: line.must && line.unit !== 'MB' ? 1 : undefined,
  aim: undefined,
  bound: line.unit === 'MB' ? undefined : line.bound,
});

/** With distant hosts, both re-polls have one target, and the other rows have none. */
const withDistantHosts = ({ label, from, unit }: Line): Line => ({
  label,
  from,
  unit,
  ...(['unchanged', 'changed'].includes(from[0]) && { must: 2, aim: 5 }),
});

/** The figures to compare between scales. */
function costPerEntry({ rows }: Result) {
  const { ingest, disk, memory } = rows;
  if (!ingest || !disk || !memory) return [];
  const each = (total: number, unit: string) => withUnit((total * 1e6) / ingest.entries!, unit);
  const peaks = Object.entries(memory).map(([name, size]) => `${name} ${withUnit(size, 'MB')}`);
  return [
    `Feedlog, for each entry of the cold ingest: ${each(ingest.wallS!, 'µs')}, ${each(ingest.cpuS!, 'µs')} of CPU, ${each(disk.dataMB!, 'bytes')} on disk at the end.`,
    `Feedlog's peak memory: ${peaks.join(', ')}.`,
  ];
}

function notes({ miniflux, feedlog }: Report, options: Options) {
  const lines = feedlog ? costPerEntry(feedlog) : [];
  if (options.scale !== 1) lines.push('The targets are set for scale 1.');
  if (options.eventstore)
    lines.push("Feedlog's CPU, memory and disk leave out EventStoreDB, whose CPU shows as noise.");
  if (options.nodeFlags.length) lines.push(`Feedlog ran with ${options.nodeFlags.join(' ')}.`);
  if (miniflux?.reusedFrom) {
    const taken = `${miniflux.at}, --seconds ${miniflux.settings.seconds}`;
    lines.push(`NOT ONE RUN: Miniflux's figures are reused from ${miniflux.reusedFrom} (${taken}).`);
  }
  for (const [name, result] of Object.entries({ Miniflux: miniflux, Feedlog: feedlog }))
    for (const [row, failure] of Object.entries(result?.failures ?? {}))
      lines.push(`FAILED, ${name}, ${row}: ${failure.split('\n')[0]}`);
  return lines;
}

/** A Markdown table, with notes. */
export function table(report: Report, options: Options) {
  const header = ['row', 'Miniflux', 'Feedlog', 'times better', 'must reach', 'aim for', 'met'];
  const lines = options.distant ? LINES.map(withDistantHosts) : LINES;
  const body = (options.eventstore ? lines.map(onEventStore) : lines).flatMap((line) => cells(line, report));
  const widths = header.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) => cell[column > 0 && column < 6 ? 'padStart' : 'padEnd'](widths[column]!);
  const rows = [header, widths.map((width) => '-'.repeat(width)), ...body].map(
    (row) => `| ${row.map(pad).join(' | ')} |`,
  );
  const results = [report.miniflux, report.feedlog].filter((result) => result !== undefined);
  const products = results.map(({ product }) => product).join(' against ');
  const title = `${products}: scale ${options.scale}, seed ${options.seed}, ${results.at(-1)?.settings.cores} cores`;
  return ['', title, '', ...rows, '', ...notes(report, options)].join('\n');
}
