import { between, countWhile, joined, type Ranges } from '../../../platform/primitives/ranges.js';

/** The entries with the sequences `from` to `to`, all of which exist. Their keys never fall. */
export interface Run {
  from: number;
  to: number;
  keyOf(seq: number): number;
}

/** Runs that follow each other, with the bounds of their sequences and keys, so that a list can pass over them at once. */
export interface RunGroup {
  from: number;
  to: number;
  lowest: number;
  highest: number;
  runs: Run[];
}

/** Divides entries wherever a sequence is missing or a key falls. `seqs` is ascending and not empty. */
export function runGroupOf(seqs: readonly number[], keys: readonly number[]): RunGroup {
  const runs: Run[] = [];
  for (const [row, seq] of seqs.entries()) {
    const last = runs.at(-1);
    if (last?.to === seq - 1 && last.keyOf(last.to) <= (keys[row] as number)) last.to = seq;
    else runs.push({ from: seq, to: seq, keyOf: (each) => keys[each - seq + row] as number });
  }
  const [from, to] = [seqs[0], seqs.at(-1)] as [number, number];
  return { from, to, lowest: Math.min(...keys), highest: Math.max(...keys), runs };
}

/** The entries whose keys lie from `lowest` to `highest`, both included. */
export function keyedBetween(groups: readonly RunGroup[], lowest: number, highest: number): Ranges {
  const runs = groups.flatMap((group) => (group.highest < lowest || group.lowest > highest ? [] : group.runs));
  return joined(
    runs.map((run) => {
      const leading = (holds: (key: number) => boolean): number =>
        countWhile(run.to - run.from + 1, (index) => holds(run.keyOf(run.from + index)));
      return between(run.from + leading((key) => key < lowest), run.from + leading((key) => key <= highest) - 1);
    }),
  );
}
