import { atOrAfter, atOrBefore, countWhile, type Ranges } from '../../../platform/primitives/ranges.js';

/** Some of one feed's entries. Sequences past the last sort key do not exist yet. */
export interface FeedSelection {
  feed: number;
  ranges: Ranges;
  sortKeys: readonly number[];
}

/** An entry's place among all feeds: by sort key, and then by feed. */
export interface SortPosition {
  sortKey: number;
  feed: number;
}

export interface PickedEntry<Selection extends FeedSelection> extends SortPosition {
  selection: Selection;
  seq: number;
}

export type Order = 'newest' | 'oldest';

/** The first `count` entries after `cursor`. Each selection is already in order, so this merges them. */
export function firstInOrder<Selection extends FeedSelection>(
  selections: readonly Selection[],
  order: Order,
  cursor: SortPosition | undefined,
  count: number,
): PickedEntry<Selection>[] {
  const step = order === 'newest' ? -1 : 1;
  const precedes = (sortKey: number, feed: number, other: SortPosition): boolean =>
    step * (sortKey - other.sortKey || feed - other.feed) < 0;
  const picked: PickedEntry<Selection>[] = [];
  /** Each selection's next entry, in reverse order, and no more of them than can still be picked. */
  const candidates: PickedEntry<Selection>[] = [];

  const addCandidate = (selection: Selection, from: number): void => {
    const seq = order === 'newest' ? atOrBefore(selection.ranges, from) : atOrAfter(selection.ranges, from);
    const sortKey = seq && selection.sortKeys[seq - 1];
    if (seq === undefined || sortKey === undefined) return;
    const { feed } = selection;
    const full = candidates.length >= count - picked.length;
    if (full && !(candidates[0] && precedes(sortKey, feed, candidates[0]))) return;
    if (full) candidates.shift();
    candidates.splice(
      countWhile(candidates.length, (index) => precedes(sortKey, feed, candidates[index] as SortPosition)),
      0,
      { selection, seq, sortKey, feed },
    );
  };

  for (const selection of selections) addCandidate(selection, firstSeq(selection, order, cursor));
  for (let first = candidates.pop(); first; first = candidates.pop()) {
    picked.push(first);
    addCandidate(first.selection, first.seq + step);
  }
  return picked;
}

/** A selection's first sequence after the cursor. */
function firstSeq({ feed, sortKeys }: FeedSelection, order: Order, cursor: SortPosition | undefined): number {
  if (!cursor) return order === 'newest' ? sortKeys.length : 1;
  const compare = (index: number): number => (sortKeys[index] as number) - cursor.sortKey || feed - cursor.feed;
  return order === 'newest'
    ? countWhile(sortKeys.length, (index) => compare(index) < 0)
    : countWhile(sortKeys.length, (index) => compare(index) <= 0) + 1;
}
