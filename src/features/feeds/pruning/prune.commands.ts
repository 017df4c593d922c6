import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { intersect, type Ranges } from '../../../platform/primitives/ranges.js';
import { feedStream } from '../feed/feed.events.js';
import { feedAggregate } from '../feed/feed.js';
import { type Commit, commitPrune, proposePrune, vetoPrune } from './prune.decisions.js';
import { PrunesModel } from './prunes.projection.js';

/** Gives the proposal's revision. */
export class ProposePrune extends Command<number> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly entries: Ranges,
  ) {
    super();
  }
}

@CommandHandler(ProposePrune)
export class ProposePruneHandler implements ICommandHandler<ProposePrune> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, feed, entries }: ProposePrune): Promise<number> {
    const { events, result } = await this.aggregates.decide(feedAggregate, feedStream(feed), cause, (state) =>
      proposePrune(state, entries),
    );
    return result ?? (events[0]?.revision as number);
  }
}

/** Gives what was pruned, or undefined if the proposal no longer stands. */
export class CommitPrune extends Command<Ranges | undefined> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly commit: Commit,
  ) {
    super();
  }
}

@CommandHandler(CommitPrune)
export class CommitPruneHandler implements ICommandHandler<CommitPrune> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, feed, commit }: CommitPrune): Promise<Ranges | undefined> {
    const stream = feedStream(feed);
    return (await this.aggregates.decide(feedAggregate, stream, cause, (state) => commitPrune(state, commit))).result;
  }
}

/**
 * Must follow each append that keeps entries, such as a star or a comment, before that is acknowledged. Gives those of the
 * entries that are pruned. No prune takes the others for as long as they are kept.
 */
export class ProtectEntries extends Command<Ranges> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly entries: Ranges,
  ) {
    super();
  }
}

@CommandHandler(ProtectEntries)
export class ProtectEntriesHandler implements ICommandHandler<ProtectEntries> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly prunes: PrunesModel,
  ) {}

  async execute({ cause, feed, entries }: ProtectEntries): Promise<Ranges> {
    try {
      const { proposal, pruned = [] } = (await this.prunes.find(feed)) ?? {};
      if (intersect(entries, proposal?.entries ?? []).length === 0) return intersect(entries, pruned);
    } catch (error) {
      // The read model only saves loading the feed. The star or comment is already stored, so it must not fail with MongoDB.
      if (!isOutage(error)) throw error;
    }
    // A feed's stream is shared, so its events name no user.
    const { result } = await this.aggregates.decide(
      feedAggregate,
      feedStream(feed),
      { ...cause, actor: null },
      (state) => vetoPrune(state, entries),
    );
    return result;
  }
}
