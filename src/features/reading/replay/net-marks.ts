import { type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import { havingMark, type Mark, withMark } from '../reader/marks.js';
import { type Subscription, withoutReleased } from '../reader/subscription.js';

/**
 * The net effect of a series of mark events in one feed. An event lists exactly the entries whose mark changed, so only
 * those listed an odd number of times end up different. Folding the events one by one would take quadratic time.
 */
export class NetMarks {
  /** For each mark, the first sequence of each listed range, and the one after its last. */
  private readonly edges = new Map<Mark, number[]>();

  add(mark: Mark, from: number, to: number): void {
    if (!this.edges.get(mark)?.push(from, to + 1)) this.edges.set(mark, [from, to + 1]);
  }

  applyTo(before: Subscription | undefined): Subscription | undefined {
    if (!before) return undefined;
    let { sets } = before;
    for (const [mark, edges] of this.edges) {
      const flipped = coveredOddly(edges);
      const turnedOn = havingMark(sets, mark, false, flipped);
      sets = withMark(sets, { mark, value: true }, turnedOn);
      sets = withMark(sets, { mark, value: false }, subtract(flipped, turnedOn));
    }
    return withoutReleased({ ...before, sets }, before.visible);
  }
}

/** The sequences that lie in an odd number of the ranges with these edges. */
function coveredOddly(edges: number[]): Ranges {
  const unpaired: number[] = [];
  for (const edge of Int32Array.from(edges).sort()) {
    if (unpaired.at(-1) === edge) unpaired.pop();
    else unpaired.push(edge);
  }
  const ranges: [number, number][] = [];
  for (let at = 0; at < unpaired.length; at += 2)
    ranges.push([unpaired[at] as number, (unpaired[at + 1] as number) - 1]);
  return ranges;
}
