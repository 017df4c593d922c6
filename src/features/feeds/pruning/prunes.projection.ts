import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { intersect } from '../../../platform/primitives/ranges.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedErased } from '../feed/feed.events.js';
import { type FeedCompacted, type Prune, pruneOf, type PruningEvent } from '../feed/pruning.events.js';
import { evolvePruning, type Pruning } from '../feed/pruning.js';

type Handled = PruningEvent | FeedErased;

export interface FeedPrunes extends Pruning {
  _id: number;
  /** Oldest first. The first may be several old prunes merged into one. */
  prunes: Prune[];
  /** The revision at which the feed's stream begins. */
  firstRevision: number;
}

/** What retention has done to a feed, and is about to do. */
@Injectable()
export class PrunesModel extends CachedReadModel<FeedPrunes, Handled> {
  readonly name = 'prunes';
  readonly types = ['PruneProposed', 'PruneVetoed', 'EntriesPruned', 'FeedCompacted', 'FeedErased'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema<FeedPrunes>({
    _id: Number,
    proposal: Object,
    pruned: [[Number]],
    prunes: Array,
    firstRevision: Number,
  });

  protected idsOf({ data }: Handled): number[] {
    return [data.feed];
  }

  protected evolve(before: FeedPrunes | undefined, event: Recorded<Handled>, _id: number): FeedPrunes | undefined {
    if (event.type === 'FeedErased') return undefined;
    const doc = before ?? { _id, proposal: null, pruned: [], prunes: [], firstRevision: 0 };
    const after = { ...doc, ...evolvePruning(doc, event) };
    if (event.type === 'EntriesPruned') return { ...after, prunes: [...doc.prunes, pruneOf(event)] };
    if (event.type !== 'FeedCompacted') return after;
    return { ...after, prunes: prunesAfter(doc.prunes, event), firstRevision: event.data.truncation.firstRevision };
  }

  protected sizeOf({ pruned, prunes }: FeedPrunes): number {
    return 300 + 400 * prunes.length + 128 * pruned.length;
  }
}

function prunesAfter(known: Prune[], { data, position }: Recorded<FeedCompacted>): Prune[] {
  const { earlierPrunes } = data.truncation;
  // An import may have given the log lower positions. No cursor is older than the import, so any that is low enough will do.
  const carried = data.prunes
    .concat(earlierPrunes ?? [])
    .map((prune) => ({ ...prune, position: Math.min(prune.position, position) }));
  const listed = known.filter(({ entries }) => intersect(entries, earlierPrunes?.entries ?? []).length === 0);
  const byRevision = new Map([...listed, ...carried].map((prune) => [prune.revision, prune]));
  return [...byRevision.values()].sort((a, b) => a.revision - b.revision);
}
