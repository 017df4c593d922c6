import { intersect, type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import { FLAG_CHANGES, FLAG_NAMES, flagEventType, type FlagEventType, mapFlags } from '../reader/flags.js';
import { evolveSubscription, type Subscription, withFlags } from '../reader/subscription.js';

/**
 * The net effect of a series of flag events in one feed. An event lists exactly the entries whose flag changed, so only
 * those listed an odd number of times end up different. Folding the events one by one would take quadratic time.
 */
export class NetMarks {
  /** For each flag, the first sequence of each flipped range, and the one after its last. */
  private readonly edges = mapFlags(() => new Set<number>());

  add(type: FlagEventType, seqs: Ranges): void {
    const edges = this.edges[FLAG_CHANGES[type].flag];
    for (const [from, to] of seqs) for (const edge of [from, to + 1]) if (!edges.delete(edge)) edges.add(edge);
  }

  applyTo(before: Subscription | undefined): Subscription | undefined {
    if (!before) return undefined;
    const { feed } = before;
    const changes = FLAG_NAMES.map((flag) => {
      const edges = [...this.edges[flag]].sort((a, b) => a - b);
      const flipped: Ranges = edges.flatMap((edge, at) => (at % 2 ? [[edges[at - 1] as number, edge - 1]] : []));
      const turnedOn = intersect(flipped, withFlags(before, { [flag]: false }));
      return { flag, turnedOn, turnedOff: subtract(flipped, turnedOn) };
    });
    let after: Subscription | undefined = before;
    // Flags are set before any is cleared, since an unsubscribed feed keeps only its starred and bookmarked entries.
    for (const value of [true, false]) {
      for (const { flag, turnedOn, turnedOff } of changes) {
        const data = { user: '', entries: { [feed]: value ? turnedOn : turnedOff } };
        after = evolveSubscription(after, { type: flagEventType(flag, value), data }, feed);
      }
    }
    return after;
  }
}
