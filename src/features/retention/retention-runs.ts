import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../platform/event-log/event-log.js';
import { EventStore } from '../../platform/event-log/event-store.js';
import type { Cause } from '../../platform/event-log/event.js';
import { isOutage } from '../../platform/mongo/mongo.js';
import { Unavailable } from '../../platform/primitives/problems.js';
import { Tombstones } from '../../platform/space/tombstones.js';
import { logger } from '../../platform/telemetry/logger.js';
import { ListPrunableFeeds } from '../feeds/pruning/pruning.queries.js';
import { FeedPruner } from './feed-pruner.js';
import type { Pruned, PruneProgress } from './retention.contract.js';
import { RETENTION_STREAM, type RetentionFinished } from './retention.events.js';
import { retentionAggregate } from './retention.js';

const FEEDS_AT_ONCE = 4;

export type Counts = Omit<Pruned, 'feeds'>;

/** Takes retention through all feeds. A process does one run at a time. */
@Injectable()
export class RetentionRuns {
  progress: PruneProgress['running'] = null;
  private readonly oneAtATime = pLimit(1);
  private stopping = false;

  constructor(
    private readonly pruner: FeedPruner,
    private readonly queries: QueryBus,
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
    private readonly tombstones: Tombstones,
  ) {}

  get busy(): boolean {
    return this.oneAtATime.activeCount > 0;
  }

  /** Leaves out the feeds in `skipped`. */
  dryRun(discoveredBefore: string, skipped: number[]): Promise<Counts> {
    const skip = new Set(skipped);
    return this.oneAtATime(() =>
      this.eachFeed(async (feed) => (skip.has(feed) ? [] : this.pruner.dryRun(feed, discoveredBefore))),
    );
  }

  /** For a run whose `RetentionStarted` is in the log. */
  run(cause: Cause, discoveredBefore: string): Promise<Counts> {
    return this.oneAtATime(async () => {
      await this.dropTombstones();
      const counts = await this.eachFeed((feed) => this.pruner.prune(cause, feed, discoveredBefore));
      const finished: RetentionFinished = { type: 'RetentionFinished', data: { discoveredBefore, ...counts } };
      await this.aggregates.decide(retentionAggregate, RETENTION_STREAM, cause, () => [finished]);
      logger.info(finished.data, 'Old entries are pruned');
      return counts;
    });
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.oneAtATime(() => undefined);
  }

  /** A feed that fails holds up no other, but fails the run. An outage ends it at once. */
  private async eachFeed(prune: (feed: number) => Promise<number[]>): Promise<Counts> {
    const feeds = await this.queries.execute(new ListPrunableFeeds());
    const progress = (this.progress = { feeds: feeds.length, checkedFeeds: 0, entries: 0, bytes: 0 });
    const errors: unknown[] = [];
    await pLimit(FEEDS_AT_ONCE).map(feeds, async (feed) => {
      if (isOutage(errors.at(-1))) return;
      try {
        if (this.stopping) throw new Unavailable('The server is stopping.');
        const sizes = (await prune(feed).catch(unlessErased)) ?? [];
        progress.checkedFeeds++;
        progress.entries += sizes.length;
        for (const size of sizes) progress.bytes += size;
      } catch (error) {
        errors.push(error);
      }
    });
    this.progress = null;
    if (errors.length > 0) throw errors[0];
    return { entries: progress.entries, bytes: progress.bytes };
  }

  /** Each pruned entry leaves tombstones in the read models. Those of earlier runs go now, if they are old enough. */
  private async dropTombstones(): Promise<void> {
    const ends = await this.aggregates.read(retentionAggregate, RETENTION_STREAM, ({ finished }) => finished);
    const end = ends.findLast(({ time }) => this.tombstones.mayGo(time));
    if (end) await this.tombstones.deleteUpTo((await this.store.at(RETENTION_STREAM, end.revision)).position);
  }
}
