import type { Stamped } from '../../../platform/event-log/event.js';
import { subtract, union } from '../../../platform/primitives/ranges.js';
import type { FeedSummary, PruningEvent } from './pruning.events.js';

export type Pruning = Pick<FeedSummary, 'proposal' | 'pruned'>;

export function evolvePruning({ proposal, pruned }: Pruning, { type, data, revision }: Stamped<PruningEvent>): Pruning {
  switch (type) {
    case 'PruneProposed':
      return { pruned, proposal: { revision, entries: data.entries } };
    case 'PruneVetoed':
      return { pruned, proposal: proposal && { ...proposal, entries: subtract(proposal.entries, data.entries) } };
    case 'EntriesPruned':
      return { pruned: union(pruned, data.entries), proposal: null };
    case 'FeedCompacted':
      return { pruned: data.summary.pruned, proposal: data.summary.proposal };
  }
}
