import { atOrAfter, atOrBefore, countWhile, type Ranges } from '../../../platform/primitives/ranges.js';
import type { Run, RunGroup } from '../../feeds/timeline/timeline.contract.js';

/** Some of one feed's entries: those in `ranges` that are in a run. */
export interface FeedSelection {
  feed: number;
  ranges: Ranges;
  /** In ascending order of sequence. */
  groups: readonly RunGroup[];
}

/** An entry's place among all feeds: by sort key, then by feed, and then by sequence. */
export interface SortPosition {
  sortKey: number;
  feed: number;
  seq: number;
}

export interface PickedEntry<Selection extends FeedSelection> extends SortPosition {
  selection: Selection;
  run: Run;
}

export type Order = 'newest' | 'oldest';

/** The first `count` entries after `cursor`. Each run is already in order, so this merges them. */
export function firstInOrder<Selection extends FeedSelection>(
  selections: readonly Selection[],
  order: Order,
  cursor: SortPosition | undefined,
  count: number,
): PickedEntry<Selection>[] {
  const newest = order === 'newest';
  const step = newest ? -1 : 1;
  const nextSelected = newest ? atOrBefore : atOrAfter;
  const picked: PickedEntry<Selection>[] = [];
  /** Each run's next entry, in reverse order, and no more of them than can still be picked. */
  const candidates: PickedEntry<Selection>[] = [];

  const addCandidate = (selection: Selection, run: Run, from: number): void => {
    const seq = nextSelected(selection.ranges, from);
    if (seq === undefined || seq < run.from || seq > run.to) return;
    const [sortKey, feed] = [run.keyOf(seq), selection.feed];
    const precedes = (index: number): boolean =>
      step * compare(sortKey, feed, seq, candidates[index] as SortPosition) < 0;
    if (candidates.length >= count - picked.length) {
      if (candidates.length === 0 || !precedes(0)) return;
      candidates.shift();
    }
    candidates.splice(countWhile(candidates.length, precedes), 0, { selection, run, sortKey, feed, seq });
  };

  const canHaveCandidate = ({ lowest, highest, from, to }: RunGroup, ranges: Ranges): boolean => {
    const worst = candidates.length >= count ? candidates[0] : undefined;
    if (worst && (newest ? highest < worst.sortKey : lowest > worst.sortKey)) return false;
    if (cursor && (newest ? lowest > cursor.sortKey : highest < cursor.sortKey)) return false;
    return (atOrAfter(ranges, from) ?? Infinity) <= to;
  };

  for (const selection of selections) {
    const { feed, ranges, groups } = selection;
    // The groups that are likely to come first are taken first, so that the others can be passed over.
    for (let index = newest ? groups.length - 1 : 0; index >= 0 && index < groups.length; index += step) {
      const group = groups[index] as RunGroup;
      if (!canHaveCandidate(group, ranges)) continue;
      for (const run of group.runs) addCandidate(selection, run, firstSeq(feed, run, order, cursor));
    }
  }
  for (let first = candidates.pop(); first; first = candidates.pop()) {
    picked.push(first);
    addCandidate(first.selection, first.run, first.seq + step);
  }
  return picked;
}

function compare(sortKey: number, feed: number, seq: number, other: SortPosition): number {
  return sortKey - other.sortKey || feed - other.feed || seq - other.seq;
}

/** A run's first sequence after the cursor. It lies outside the run if there is none. */
function firstSeq(feed: number, run: Run, order: Order, cursor: SortPosition | undefined): number {
  const { from, to } = run;
  if (!cursor) return order === 'newest' ? to : from;
  const side = (index: number): number => compare(run.keyOf(from + index), feed, from + index, cursor);
  return order === 'newest'
    ? from + countWhile(to - from + 1, (index) => side(index) < 0) - 1
    : from + countWhile(to - from + 1, (index) => side(index) <= 0);
}
