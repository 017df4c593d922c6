import { countWhile, subtract, upTo, valuesOf } from '../../../platform/primitives/ranges.js';
import type { FeedView } from './feed.contract.js';
import type { FeedCompacted, Placement } from './pruning.events.js';

type Places = Pick<FeedView, 'sortKeys' | 'arrivals'>;

export function placementOf({ sortKeys, arrivals: { seqs, times } }: Places, seq: number): Placement | undefined {
  const [sortKey, time] = [sortKeys[seq - 1], times[countWhile(seqs.length, (at) => (seqs[at] as number) < seq)]];
  return sortKey === undefined || time === undefined ? undefined : { seq, sortKey, time };
}

/** The same, whichever of the truncated discoveries were folded. A truncated arrival has position 0. */
export function placesAfter(before: Places, { summary, truncation, placements }: FeedCompacted['data']): Places {
  const carried = new Map(placements.map((placement) => [placement.seq, placement]));
  const arrivals: Places['arrivals'] = { seqs: [], positions: [], times: [] };
  const arrive = (seq: number, position: number, time: number): void => {
    const index = time > (arrivals.times.at(-1) ?? 0) ? arrivals.times.push(time) - 1 : arrivals.times.length - 1;
    [arrivals.seqs[index], arrivals.positions[index]] = [seq, position];
  };
  const keys = new Map<number, number>();
  for (const seq of valuesOf(subtract(upTo(truncation.head), summary.pruned))) {
    const placement = carried.get(seq) ?? placementOf(before, seq);
    if (!placement) continue;
    keys.set(seq, placement.sortKey);
    arrive(seq, 0, placement.time);
  }
  const { seqs, positions, times } = before.arrivals;
  for (const [index, seq] of seqs.entries())
    if (seq > truncation.head) arrive(seq, positions[index] as number, times[index] as number);

  // A pruned entry takes the key of the one before it, so that the keys never fall.
  let key = Number.MIN_SAFE_INTEGER;
  const truncated = Array.from({ length: truncation.head }, (_, index) => (key = keys.get(index + 1) ?? key));
  return { sortKeys: truncated.concat(before.sortKeys.slice(truncation.head)), arrivals };
}
