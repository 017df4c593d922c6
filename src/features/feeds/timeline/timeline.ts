import type { Position } from '../../../platform/event-log/event-log.js';
import { countWhile, joined, type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import { weakMemo } from '../../../platform/primitives/weak-memo.js';
import { type RunGroup, runGroupOf } from './sorted-runs.js';
import { entryAt, rowsAt, rowsBefore, type TimelineEntry, type TimelineRows } from './timeline-block.js';

// Blocks never change, so what is worked out from one serves every later timeline that has the same block.
const runsByDate = weakMemo(({ seqs, sortKeys }: TimelineRows) => runGroupOf(seqs, sortKeys));
const runsByDiscovery = weakMemo(({ seqs, times }: TimelineRows) => runGroupOf(seqs, times));
const entriesIn = weakMemo(({ seqs }: TimelineRows) => rangesOf(seqs));
const arrivalsIn = weakMemo(({ times }: TimelineRows) => {
  let last = -Infinity;
  return times.map((time) => (last = Math.max(time * 1000, last + 1)));
});

/** When each of a feed's entries was published and when it arrived. It knows no pruned entry, and never changes. */
export class Timeline {
  private dateRuns?: RunGroup[];
  private discoveryRuns?: RunGroup[];
  private entryRanges?: Ranges;
  /** By block: the last arrival before it. */
  private arrivalsBefore?: number[];

  /** `blocks` are in ascending order, and none is empty. */
  constructor(private readonly blocks: readonly TimelineRows[]) {}

  get entries(): Ranges {
    return (this.entryRanges ??= joined(this.blocks.map(entriesIn)));
  }

  /** All entries, keyed by their sort keys. */
  get byDate(): readonly RunGroup[] {
    return (this.dateRuns ??= this.blocks.map(runsByDate));
  }

  /** All entries, keyed by when they were discovered. */
  get byDiscovery(): readonly RunGroup[] {
    return (this.discoveryRuns ??= this.blocks.map(runsByDiscovery));
  }

  /** The same entries, with the sort keys that they had at a time in milliseconds. */
  datedAt(time: number): Timeline {
    const blocks = this.blocks.map((rows) => rowsAt(rows, time));
    return blocks.every((rows, index) => rows === this.blocks[index]) ? this : new Timeline(blocks);
  }

  entry(seq: number): TimelineEntry | undefined {
    const [block, row] = this.find(seq);
    const rows = this.blocks[block];
    return rows?.seqs[row] === seq ? entryAt(rows, row) : undefined;
  }

  /** Gives each entry's link key, and then its title key. */
  forEachKey(take: (key: number, seq: number) => void): void {
    for (const { seqs, linkKeys, titleKeys } of this.blocks) {
      seqs.forEach((seq, row) => {
        take(linkKeys[row] as number, seq);
        take(titleKeys[row] as number, seq);
      });
    }
  }

  /** The last entry that was discovered at or before a position in the log, or 0. */
  lastAtPosition(position: Position): number {
    const { blocks } = this;
    const block = countWhile(blocks.length, (index) => (blocks[index]?.positions[0] as number) <= position) - 1;
    const { seqs = [], positions = [] } = blocks[block] ?? {};
    return seqs[countWhile(seqs.length, (row) => (positions[row] as number) <= position) - 1] ?? 0;
  }

  /** The last entry that had been discovered by a time in milliseconds, or 0. */
  lastAtTime(time: number): number {
    const last = this.byDiscovery.findLast(({ lowest }) => lowest <= time);
    const run = last?.runs.findLast((each) => each.keyOf(each.from) <= time);
    return run ? run.from + countWhile(run.to - run.from + 1, (index) => run.keyOf(run.from + index) <= time) - 1 : 0;
  }

  /**
   * When an entry arrived, in microseconds. The entries of one fetch are a microsecond apart, and the times rise with the
   * sequences even if the clock was set back. For a sequence that the timeline lacks, it gives the next entry's.
   */
  arrivalOf(seq: number): number | undefined {
    const [block, row] = this.find(seq);
    return block < this.blocks.length ? this.arrivalAt(block, row) : undefined;
  }

  private arrivalAt(block: number, row: number): number {
    if (!this.arrivalsBefore) {
      let last = -Infinity;
      const ends = this.blocks.map((rows) => (last = Math.max(arrivalsIn(rows).at(-1) ?? 0, last + rows.seqs.length)));
      this.arrivalsBefore = [-Infinity, ...ends];
    }
    const own = arrivalsIn(this.blocks[block] as TimelineRows)[row] as number;
    return Math.max(own, (this.arrivalsBefore[block] as number) + row + 1);
  }

  /** The block and the row of the first entry at or after a sequence. */
  private find(seq: number): [block: number, row: number] {
    const { blocks } = this;
    const block = countWhile(blocks.length, (index) => (blocks[index]?.seqs.at(-1) as number) < seq);
    return [block, blocks[block] ? rowsBefore(blocks[block], seq) : 0];
  }
}
