// The stored form of a feed's timeline: a row for each entry that is not pruned, in blocks of a fixed span of sequences.
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { countWhile, includes } from '../../../platform/primitives/ranges.js';
import type { EntryDiscovered, EntryRevised, FeedClockCorrected } from '../feed/feed.events.js';
import type { EntriesPruned, FeedCompacted } from '../feed/pruning.events.js';
import { blockOf } from './feed-blocks.js';
import { NO_KEY, type StoryKeys, storyKeysOf } from './story-keys.js';

/** The columns of a block. They have the same length, and are never changed in place. */
export interface TimelineRows {
  /** Ascending. */
  seqs: number[];
  /** The entry's place in a list, in milliseconds: its published time, but no later than its discovery. */
  sortKeys: number[];
  /** When it was discovered, in milliseconds. The entries of one fetch have the same time. */
  times: number[];
  /** Where in the log it was discovered, or 0 if that part of the feed's stream is truncated. */
  positions: Position[];
  /** The `StoryKeys` that it was discovered with. */
  linkKeys: number[];
  titleKeys: number[];
  /** The sort keys that corrections replaced, oldest first, for lists of the past. Missing if there are none. */
  formerKeys?: FormerKey[];
}

export interface TimelineEntry extends StoryKeys {
  /** Milliseconds: the entry's place in a list by date. */
  sortKey: number;
  /** Milliseconds: when it was discovered. */
  time: number;
  /** Where in the log it was discovered. */
  position: Position;
}

type FormerKey = [seq: number, sortKey: number, until: number];

/** For each entry. It limits the growth of a block whose dates change again and again. */
const MAX_FORMER_KEYS = 4;

export type TimelineEvent = EntryDiscovered | EntryRevised | EntriesPruned | FeedCompacted | FeedClockCorrected;

export const NO_ROWS: TimelineRows = { seqs: [], sortKeys: [], times: [], positions: [], linkKeys: [], titleKeys: [] };

export function evolveRows(rows: TimelineRows, event: Recorded<TimelineEvent>, block: number): TimelineRows {
  const { seqs, sortKeys, times, positions, linkKeys, titleKeys } = evolveColumns(rows, event, block);
  const formerKeys = evolveFormerKeys(rows, sortKeys, event);
  return { seqs, sortKeys, times, positions, linkKeys, titleKeys, ...(formerKeys.length > 0 && { formerKeys }) };
}

/** The rows with the sort keys that they had at a time in milliseconds. */
export function rowsAt(rows: TimelineRows, time: number): TimelineRows {
  const replacedSince = rows.formerKeys?.filter(([, , until]) => until > time) ?? [];
  if (replacedSince.length === 0) return rows;
  const sortKeys = [...rows.sortKeys];
  for (const [seq, sortKey] of replacedSince.reverse()) sortKeys[rowsBefore(rows, seq)] = sortKey;
  return { ...rows, sortKeys };
}

function evolveFormerKeys(
  rows: TimelineRows,
  newKeys: number[],
  { type, data, at }: Recorded<TimelineEvent>,
): FormerKey[] {
  const { formerKeys = [] } = rows;
  switch (type) {
    case 'EntryDiscovered':
      return formerKeys;
    case 'EntryRevised': {
      const row = rowsBefore(rows, data.seq);
      if (newKeys[row] === rows.sortKeys[row]) return formerKeys;
      const dropped = formerKeys.filter(([seq]) => seq === data.seq).at(-MAX_FORMER_KEYS);
      return [
        ...formerKeys.filter((each) => each !== dropped),
        [data.seq, rows.sortKeys[row] as number, Date.parse(at)],
      ];
    }
    case 'EntriesPruned':
      return formerKeys.filter(([seq]) => !includes(data.entries, seq));
    case 'FeedCompacted':
      // A replay may have met none of the truncated corrections.
      return formerKeys.filter(([seq]) => seq > data.truncation.head && !includes(data.summary.pruned, seq));
    case 'FeedClockCorrected':
      return formerKeys.filter(([, , until]) => until <= Date.parse(at));
  }
}

function evolveColumns(rows: TimelineRows, event: Recorded<TimelineEvent>, block: number): TimelineRows {
  const { seqs, sortKeys, times, positions, linkKeys, titleKeys } = rows;
  const time = Date.parse(event.at);
  switch (event.type) {
    case 'EntryDiscovered': {
      const { linkKey, titleKey } = storyKeysOf(event.data);
      return {
        seqs: [...seqs, event.data.seq],
        sortKeys: withSortKey(rows, event.data, time),
        times: [...times, time],
        positions: [...positions, event.position],
        linkKeys: [...linkKeys, linkKey],
        titleKeys: [...titleKeys, titleKey],
      };
    }
    case 'EntryRevised': {
      const { seq, publishedAt } = event.data;
      const row = rowsBefore(rows, seq);
      if (seqs[row] !== seq || publishedAt === null) return rows;
      const sortKey = Math.min(Date.parse(publishedAt), times[row] as number);
      return { ...rows, sortKeys: sortKeys.with(row, sortKey) };
    }
    case 'EntriesPruned': {
      const kept = (column: number[]): number[] =>
        column.filter((_, row) => !includes(event.data.entries, seqs[row] as number));
      return {
        seqs: kept(seqs),
        sortKeys: kept(sortKeys),
        times: kept(times),
        positions: kept(positions),
        linkKeys: kept(linkKeys),
        titleKeys: kept(titleKeys),
      };
    }
    case 'FeedCompacted':
      return compacted(rows, event.data, block);
    case 'FeedClockCorrected': {
      const capped = (column: number[]): number[] => column.map((each) => Math.min(each, time - 1));
      return { ...rows, sortKeys: capped(sortKeys), times: capped(times) };
    }
  }
}

export function entryAt({ sortKeys, times, positions, linkKeys, titleKeys }: TimelineRows, row: number): TimelineEntry {
  const entry = {
    sortKey: sortKeys[row],
    time: times[row],
    position: positions[row],
    linkKey: linkKeys[row],
    titleKey: titleKeys[row],
  };
  return entry as TimelineEntry;
}

export function rowsBefore({ seqs }: TimelineRows, seq: number): number {
  // Until entries are pruned, a block's sequences have no gaps.
  const gapless = seq - (seqs[0] as number);
  return seqs[gapless] === seq ? gapless : countWhile(seqs.length, (row) => (seqs[row] as number) < seq);
}

/** The same rows, whichever of the truncated discoveries were folded. */
function compacted(
  rows: TimelineRows,
  { summary, truncation, placements }: FeedCompacted['data'],
  block: number,
): TimelineRows {
  const bySeq = new Map(
    rows.seqs.map((seq, row) => [seq, { ...entryAt(rows, row), seq, ...(seq <= truncation.head && { position: 0 }) }]),
  );
  for (const placement of placements)
    if (blockOf(placement.seq) === block)
      bySeq.set(placement.seq, { linkKey: NO_KEY, titleKey: NO_KEY, ...placement, position: 0 });
  const kept = [...bySeq.values()].filter(({ seq }) => !includes(summary.pruned, seq)).sort((a, b) => a.seq - b.seq);
  return {
    seqs: kept.map(({ seq }) => seq),
    sortKeys: kept.map(({ sortKey }) => sortKey),
    times: kept.map(({ time }) => time),
    positions: kept.map(({ position }) => position),
    linkKeys: kept.map(({ linkKey }) => linkKey),
    titleKeys: kept.map(({ titleKey }) => titleKey),
  };
}

function withSortKey({ sortKeys, times }: TimelineRows, entry: EntryDiscovered['data'], time: number): number[] {
  const { publishedAt, neighbourDate, sortKey: raised } = entry;
  const own = Math.min(publishedAt === null ? (neighbourDate ?? raised ?? time) : Date.parse(publishedAt), time);
  if (raised === undefined) return [...sortKeys, own];
  // An older event has no `neighbourDate`, but its fetch is in date order. So an undated entry goes down to the one before
  // it in the fetch, and a dated entry takes the undated ones before it down with it.
  if (publishedAt === null) return [...sortKeys, times.at(-1) === time ? Math.min(own, sortKeys.at(-1) ?? own) : own];
  return [...sortKeys.map((key, row) => (times[row] === time ? Math.min(key, own) : key)), own];
}
