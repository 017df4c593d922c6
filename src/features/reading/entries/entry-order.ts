import { atOrAfter, atOrBefore, countWhile, type Ranges } from '../../../platform/primitives/ranges.js';

/** Some of one feed's entries. Sequences past the last sort key do not exist yet. */
export interface FeedSelection {
  feed: number;
  ranges: Ranges;
  sortKeys: readonly number[];
}

/** An entry's place among all feeds: by sort key, and then by feed. */
export interface Place {
  sortKey: number;
  feed: number;
}

export interface Picked<L extends FeedSelection> extends Place {
  selection: L;
  seq: number;
}

export type Order = 'newest' | 'oldest';

/** The first `count` entries after `cursor`. Each lane is already in order, so this is a merge of their fronts. */
export function firstInOrder<L extends FeedSelection>(
  selections: readonly L[],
  order: Order,
  cursor: Place | undefined,
  count: number,
): Picked<L>[] {
  const step = order === 'newest' ? -1 : 1;
  const before = (sortKey: number, feed: number, other: Place): boolean =>
    step * (sortKey - other.sortKey || feed - other.feed) < 0;
  const picked: Picked<L>[] = [];
  /** Each lane's next entry, the first of them last. It holds no more than can still be picked. */
  const fronts: Picked<L>[] = [];

  const offer = (selection: L, from: number): void => {
    const seq = order === 'newest' ? atOrBefore(selection.ranges, from) : atOrAfter(selection.ranges, from);
    const sortKey = seq && selection.sortKeys[seq - 1];
    if (seq === undefined || sortKey === undefined) return;
    const { feed } = selection;
    const full = fronts.length >= count - picked.length;
    if (full && !(fronts[0] && before(sortKey, feed, fronts[0]))) return;
    if (full) fronts.shift();
    fronts.splice(
      countWhile(fronts.length, (index) => before(sortKey, feed, fronts[index] as Place)),
      0,
      { selection, seq, sortKey, feed },
    );
  };

  for (const selection of selections) offer(selection, start(selection, order, cursor));
  for (let first = fronts.pop(); first; first = fronts.pop()) {
    picked.push(first);
    offer(first.selection, first.seq + step);
  }
  return picked;
}

/** A lane's first sequence after the cursor. */
function start({ feed, sortKeys }: FeedSelection, order: Order, cursor: Place | undefined): number {
  if (!cursor) return order === 'newest' ? sortKeys.length : 1;
  const compare = (index: number): number => (sortKeys[index] as number) - cursor.sortKey || feed - cursor.feed;
  return order === 'newest'
    ? countWhile(sortKeys.length, (index) => compare(index) < 0)
    : countWhile(sortKeys.length, (index) => compare(index) <= 0) + 1;
}
