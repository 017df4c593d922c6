import { type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import { havingMark, type Mark, withMark } from '../reader/marks.js';
import { type Subscription, withoutReleased } from '../reader/subscription.js';

/**
 * The net effect of a series of mark events in one feed. An event lists exactly the entries whose mark changed, so only
 * those listed an odd number of times end up different. Folding the events one by one would take quadratic time.
 */
export class NetMarks {
  /** For each mark, the first sequence of each flipped range, and the one after its last. */
  private readonly edges = new Map<Mark, Set<number>>();

  add(mark: Mark, seqs: Ranges): void {
    const edges = this.edges.get(mark) ?? new Set();
    this.edges.set(mark, edges);
    for (const [from, to] of seqs) for (const edge of [from, to + 1]) if (!edges.delete(edge)) edges.add(edge);
  }

  applyTo(before: Subscription | undefined): Subscription | undefined {
    if (!before) return undefined;
    let { sets } = before;
    for (const [mark, unsorted] of this.edges) {
      const edges = [...unsorted].sort((a, b) => a - b);
      const flipped: Ranges = edges.flatMap((edge, at) => (at % 2 ? [[edges[at - 1] as number, edge - 1]] : []));
      const turnedOn = havingMark(sets, mark, false, flipped);
      sets = withMark(
        withMark(sets, { mark, value: true }, turnedOn),
        { mark, value: false },
        subtract(flipped, turnedOn),
      );
    }
    return withoutReleased({ ...before, sets }, before.visible);
  }
}
