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

/** The first `count` entries after `cursor`. */
export interface ListPage {
  order: Order;
  cursor: SortPosition | undefined;
  count: number;
}

/** Finds a page of entries among feeds. Each run is already in order, so this merges them. */
export class ListMerge<Selection extends FeedSelection> {
  private readonly newest: boolean;
  private readonly step: 1 | -1;
  /** Each run's next entry, in reverse order, and no more of them than can still be picked. */
  private readonly candidates: PickedEntry<Selection>[] = [];
  private unpicked: number;

  constructor(private readonly page: ListPage) {
    this.newest = page.order === 'newest';
    this.step = this.newest ? -1 : 1;
    this.unpicked = page.count;
  }

  /** Whether an entry whose key lies between these, both included, can still be on the page. */
  canTake(lowest: number, highest: number): boolean {
    const { newest, candidates } = this;
    const { cursor } = this.page;
    const worst = candidates.length >= this.unpicked ? candidates[0] : undefined;
    if (worst && (newest ? highest < worst.sortKey : lowest > worst.sortKey)) return false;
    return !cursor || (newest ? lowest <= cursor.sortKey : highest >= cursor.sortKey);
  }

  add(selection: Selection): void {
    const { feed, ranges, groups } = selection;
    const { order, cursor } = this.page;
    // The groups that are likely to come first are taken first, so that the others can be passed over.
    for (let index = this.newest ? groups.length - 1 : 0; index >= 0 && index < groups.length; index += this.step) {
      const { lowest, highest, from, to, runs } = groups[index] as RunGroup;
      if (!this.canTake(lowest, highest) || (atOrAfter(ranges, from) ?? Infinity) > to) continue;
      for (const run of runs) this.addCandidate(selection, run, firstSeq(feed, run, order, cursor));
    }
  }

  /** The page. Call it once, after every feed has been added. */
  first(): PickedEntry<Selection>[] {
    const picked: PickedEntry<Selection>[] = [];
    for (let first = this.candidates.pop(); first; first = this.candidates.pop()) {
      picked.push(first);
      if (--this.unpicked > 0) this.addCandidate(first.selection, first.run, first.seq + this.step);
    }
    return picked;
  }

  private addCandidate(selection: Selection, run: Run, from: number): void {
    const seq = this.newest ? atOrBefore(selection.ranges, from) : atOrAfter(selection.ranges, from);
    if (seq === undefined || seq < run.from || seq > run.to) return;
    const { candidates } = this;
    const entry = { selection, run, sortKey: run.keyOf(seq), feed: selection.feed, seq };
    const isFull = candidates.length >= this.unpicked;
    if (isFull && !this.precedes(entry, 0)) return;
    if (isFull) candidates.shift();
    const place = countWhile(candidates.length, (index) => this.precedes(entry, index));
    candidates.splice(place, 0, entry);
  }

  private precedes({ sortKey, feed, seq }: SortPosition, candidate: number): boolean {
    return this.step * compare(sortKey, feed, seq, this.candidates[candidate] as SortPosition) < 0;
  }
}

export function firstInOrder<Selection extends FeedSelection>(
  selections: readonly Selection[],
  page: ListPage,
): PickedEntry<Selection>[] {
  const merge = new ListMerge<Selection>(page);
  for (const selection of selections) merge.add(selection);
  return merge.first();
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
