// A prune is proposed, and committed only after a second look at what users keep. Whoever begins to keep an entry looks
// for a proposal afterwards. So either the prune sees the star, or the star sees the proposal.
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { intersect, type Ranges, subtract } from '../../../platform/primitives/ranges.js';
import type { FeedEvent } from '../feed/feed.events.js';
import type { Feed } from '../feed/feed.js';

/** The result is the revision of a proposal that already covers the entries, as after a crash. */
export function proposePrune({ feed, proposal }: Feed, entries: Ranges): Decided<FeedEvent, number | undefined> {
  if (proposal && subtract(entries, proposal.entries).length === 0) return { events: [], result: proposal.revision };
  return { events: [{ type: 'PruneProposed', data: { feed, entries } }], result: undefined };
}

/** The result lists those of `entries` that are already pruned. */
export function vetoPrune({ feed, proposal, pruned }: Feed, entries: Ranges): Decided<FeedEvent, Ranges> {
  const proposed = intersect(entries, proposal?.entries ?? []);
  return {
    events: proposed.length > 0 ? [{ type: 'PruneVetoed', data: { feed, entries: proposed } }] : [],
    result: intersect(entries, pruned),
  };
}

export interface Commit {
  /** The proposal's revision. */
  proposal: number;
  /** Those that nobody kept at some time after the proposal. */
  entries: Ranges;
  discoveredBefore: string;
}

/** The result is what was pruned, or undefined if another prune has ended or replaced the proposal. */
export function commitPrune(state: Feed, commit: Commit): Decided<FeedEvent, Ranges | undefined> {
  const { feed, proposal, offered, pruned } = state;
  if (proposal?.revision !== commit.proposal) return { events: [], result: undefined };
  const entries = subtract(subtract(intersect(commit.entries, proposal.entries), offered), pruned);
  const data = { feed, entries, discoveredBefore: commit.discoveredBefore };
  return { events: entries.length > 0 ? [{ type: 'EntriesPruned', data }] : [], result: entries };
}
