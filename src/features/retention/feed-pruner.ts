import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Cause } from '../../platform/event-log/event.js';
import { type Ranges, rangesOf, subtract, union, valuesOf } from '../../platform/primitives/ranges.js';
import { GetCommentedEntries } from '../comments/comment.queries.js';
import { CompactFeed } from '../feeds/pruning/compaction.commands.js';
import { CommitPrune, ProposePrune } from '../feeds/pruning/prune.commands.js';
import { FindExpiredEntries } from '../feeds/pruning/pruning.queries.js';
import { GetKeptEntries } from '../reading/keeping/keeping.queries.js';

/** Prunes one feed. Both methods give the size of each entry that goes. */
@Injectable()
export class FeedPruner {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  async dryRun(feed: number, discoveredBefore: string): Promise<number[]> {
    return [...(await this.expired(feed, discoveredBefore)).values()];
  }

  async prune(cause: Cause, feed: number, discoveredBefore: string): Promise<number[]> {
    const sizes = await this.commit(cause, feed, discoveredBefore);
    // `RetentionSaga` does the same, in case this process dies here.
    await this.commands.execute(new CompactFeed(cause, feed, Date.parse(discoveredBefore)));
    return sizes;
  }

  private async commit(cause: Cause, feed: number, discoveredBefore: string): Promise<number[]> {
    const sizes = await this.expired(feed, discoveredBefore);
    if (sizes.size === 0) return [];
    const expired = rangesOf(sizes.keys());
    const proposal = await this.commands.execute(new ProposePrune(cause, feed, expired));
    const entries = subtract(expired, await this.kept(feed));
    const pruned = await this.commands.execute(new CommitPrune(cause, feed, { proposal, entries, discoveredBefore }));
    if (!pruned) return this.commit(cause, feed, discoveredBefore);
    return Array.from(valuesOf(pruned), (seq) => sizes.get(seq) ?? 0);
  }

  private async expired(feed: number, discoveredBefore: string): Promise<Map<number, number>> {
    return this.queries.execute(new FindExpiredEntries(feed, Date.parse(discoveredBefore), await this.kept(feed)));
  }

  /** Both queries wait until their read model has all that this node has seen, which includes a proposal just made. */
  private async kept(feed: number): Promise<Ranges> {
    const [flagged, commented] = await Promise.all([
      this.queries.execute(new GetKeptEntries(feed)),
      this.queries.execute(new GetCommentedEntries(feed)),
    ]);
    return union(flagged, commented);
  }
}
