import type { Recorded } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { evolveRows, NO_ROWS, type TimelineEvent, type TimelineRows } from './timeline-block.js';
import { Timeline } from './timeline.js';

const iso = (time: number | null) => (time === null ? null : new Date(time).toISOString());

/** Each step is an event's time, its type and its data. */
function rowsAfter(...steps: [number, TimelineEvent['type'], object][]): TimelineRows {
  return steps.reduce((rows, [time, type, data], index) => {
    return evolveRows(rows, { type, data, at: iso(time), position: index + 1 } as Recorded<TimelineEvent>, 0);
  }, NO_ROWS);
}

const found = (time: number, seq: number, published: number | null, more = {}): Parameters<typeof rowsAfter>[0] => [
  time,
  'EntryDiscovered',
  { seq, publishedAt: iso(published), ...more },
];

it('takes the published time, capped at discovery, or else the date of a neighbour', () => {
  const rows = rowsAfter(
    found(50, 1, 20),
    found(60, 2, 2),
    found(60, 3, null, { neighbourDate: 20 }),
    found(60, 4, 99),
    found(70, 5, null),
  );
  expect(rows.sortKeys).toEqual([20, 2, 20, 60, 70]);
});

it('lowers the sort keys that older events raised, also those of undated entries', () => {
  const late = [null, 2, null, 15, 25].map((date, index) => found(60, index + 3, date, { sortKey: 21 + index }));
  const rows = rowsAfter(found(50, 1, 10, { sortKey: 10 }), found(50, 2, 20, { sortKey: 20 }), ...late);
  expect(rows.sortKeys).toEqual([10, 20, 2, 2, 2, 15, 25]);
});

it('gives the sort keys of an earlier time, as far back as four corrections of each entry', () => {
  const corrections = [1, 2, 3, 4, 5].map((n) => [100 * n, 'EntryRevised', { seq: 1, publishedAt: iso(10 + n) }]);
  const timeline = new Timeline([rowsAfter(found(50, 1, 10), found(50, 2, 20), ...(corrections as never[]))]);
  expect([60, 100, 250, 500].map((time) => timeline.datedAt(time).entry(1)?.sortKey)).toEqual([11, 11, 12, 15]);
});

it('follows a corrected date as far as the discovery, and keeps the place of an entry that loses its date', () => {
  const revised = [5, 80, null].map((date, index) => [90, 'EntryRevised', { seq: index + 1, publishedAt: iso(date) }]);
  const rows = rowsAfter(found(50, 1, 10), found(50, 2, 20), found(50, 3, 30), ...(revised as never[]));
  expect(rows.sortKeys).toEqual([5, 50, 30]);
});

it('brings back only the times that a wrong clock put in the future', () => {
  const rows = rowsAfter(found(50, 1, 10), found(900, 2, 20), found(900, 3, null), [60, 'FeedClockCorrected', {}]);
  expect(rows).toMatchObject({ sortKeys: [10, 20, 59], times: [50, 59, 59] });
});

it('has the same rows after a compaction, whether or not the truncated events were folded', () => {
  const pruned: Ranges = [[2, 2]];
  const compacted = { summary: { pruned }, truncation: { head: 2 }, placements: [{ seq: 1, sortKey: 10, time: 50 }] };
  const fold = (rows: TimelineRows) =>
    evolveRows(rows, { type: 'FeedCompacted', data: compacted, at: iso(99) } as Recorded<TimelineEvent>, 0);
  const whole = fold(rowsAfter(found(50, 1, 10), found(50, 2, 20), found(60, 3, 30)));
  expect(whole).toMatchObject({ seqs: [1, 3], sortKeys: [10, 30], times: [50, 60], positions: [0, 3] });
  expect(fold({ seqs: [3], sortKeys: [30], times: [60], positions: [3], linkKeys: [0], titleKeys: [0] })).toEqual(
    whole,
  );
});

it('gives rising arrivals across blocks and gaps, also after the clock was set back a little', () => {
  const block = (seqs: number[], times: number[]) => ({ seqs, times, sortKeys: times, positions: seqs });
  const timeline = new Timeline([block([126, 127], [5, 5]), block([128, 129], [5, 4]), block([400], [7])]);
  expect([126, 127, 128, 129, 400, 401].map((seq) => timeline.arrivalOf(seq))).toEqual([
    5000,
    5001,
    5002,
    5003,
    7000,
    undefined,
  ]);
  expect(timeline.entries).toEqual([
    [126, 129],
    [400, 400],
  ]);
  expect([0, 128, 399, 400].map((position) => timeline.lastAtPosition(position))).toEqual([0, 128, 129, 400]);
  expect([3, 6, 7].map((time) => timeline.lastAtTime(time))).toEqual([0, 129, 400]);
});
