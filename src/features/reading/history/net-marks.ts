import { intersect, type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import { FLAG_EVENTS, type FlagEvent, type FlagName } from '../reader/reader.events.js';
import { evolveSubscription, type Subscription, withFlags } from '../reader/subscription.js';

const FLAGS = Object.keys(FLAG_EVENTS) as FlagName[];
const FLAG_OF = new Map<string, FlagName>(FLAGS.flatMap((flag) => FLAG_EVENTS[flag].map((type) => [type, flag])));

export function isMark(type: string): type is FlagEvent['type'] {
  return FLAG_OF.has(type);
}

/**
 * What a run of marks in one feed comes to. An event lists exactly the entries whose flag changed, so only those listed
 * an odd number of times end up different. Folding the events one by one would cost the square of their number.
 */
export class NetMarks {
  /** For each flag, the sequences at which being flipped starts or stops. */
  private readonly edges = new Map(FLAGS.map((flag) => [flag as FlagName | undefined, new Set<number>()]));

  add(type: FlagEvent['type'], seqs: Ranges): void {
    const edges = this.edges.get(FLAG_OF.get(type));
    for (const [from, to] of seqs) for (const edge of [from, to + 1]) if (!edges?.delete(edge)) edges?.add(edge);
  }

  applyTo(before: Subscription | undefined): Subscription | undefined {
    if (!before) return undefined;
    const { feed } = before;
    const changes = FLAGS.map((flag) => {
      const edges = [...(this.edges.get(flag) ?? [])].sort((a, b) => a - b);
      const flipped: Ranges = edges.flatMap((edge, at) => (at % 2 ? [[edges[at - 1] as number, edge - 1]] : []));
      const set = intersect(flipped, withFlags(before, { [flag]: false }));
      return { flag, seqs: [set, subtract(flipped, set)] };
    });
    let after: Subscription | undefined = before;
    // Flags are set before any is cleared, since an unsubscribed feed keeps only its starred and bookmarked entries.
    for (const side of [0, 1] as const) {
      for (const { flag, seqs } of changes) {
        const data = { user: '', entries: { [feed]: seqs[side] ?? [] } };
        after = evolveSubscription(after, { type: FLAG_EVENTS[flag][side], data }, feed);
      }
    }
    return after;
  }
}
