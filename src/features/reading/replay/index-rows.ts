// How the `reader-index` projection writes down an event of a reader's stream. Rows are flat JSON arrays, because a replay
// parses all that a user has: nested documents from MongoDB take many times as long.
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { type Mark, markValueOf } from '../reader/marks.js';
import { isMarkEvent, type ReaderEvent } from '../reader/reader.events.js';

/** The row of a larger event leaves out its data, to keep a block small. */
const MAX_DATA_BYTES = 1000;

/** An event that only flips a mark. `spans` has a feed, a first and a last sequence for each of its ranges. */
export type MarkRow = [revision: number, time: number, mark: Mark, ...spans: number[]];

/** Any other event. `data` is null if it must be read from the log. */
export type EventRow = [
  revision: number,
  time: number,
  type: ReaderEvent['type'],
  data: ReaderEvent['data'] | null,
  position: Position,
];

export type Row = MarkRow | EventRow;

export function isMarkRow(row: Row): row is MarkRow {
  return typeof row[3] === 'number';
}

/** Adds an event's row to the text of a block's rows. */
export function withRow(rows: string, event: Recorded<ReaderEvent>): string {
  const { revision, type, data, position, size } = event;
  const time = Date.parse(event.at);
  const spans = size <= MAX_DATA_BYTES && isMarkEvent(event) && !event.data.saved ? spansOf(event.data.entries) : [];
  const row: Row =
    spans.length > 0 && isMarkEvent(event)
      ? [revision, time, markValueOf(event).mark, ...spans]
      : [revision, time, type, size <= MAX_DATA_BYTES ? data : null, position];
  return rows ? `${rows},${JSON.stringify(row)}` : JSON.stringify(row);
}

export function parseRows(rows: string): Row[] {
  return JSON.parse(`[${rows}]`) as Row[];
}

export function forEachSpan(row: MarkRow, take: (feed: number, from: number, to: number) => void): void {
  for (let index = 3; index < row.length; index += 3)
    take(row[index] as number, row[index + 1] as number, row[index + 2] as number);
}

/** The entries that a row marks in one feed. */
export function markedIn(row: MarkRow, feed: number): Ranges {
  const ranges: [number, number][] = [];
  forEachSpan(row, (each, from, to) => each === feed && ranges.push([from, to]));
  return ranges;
}

function spansOf(entries: Record<number, Ranges>): number[] {
  return Object.entries(entries).flatMap(([feed, ranges]) => ranges.flatMap((range) => [Number(feed), ...range]));
}
