import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Settings } from '../../platform/config/settings.js';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../platform/event-log/event.js';
import { LogTail } from '../../platform/event-log/log-tail.js';
import { MAX_WAIT_MS, Projector } from '../../platform/projections/runner/projector.js';
import { EraseUnusedFeeds } from '../quotas/unused-feeds/unused-feed.commands.js';
import { type Counts, RetentionRuns } from './retention-runs.js';
import type { PruneBody, Pruned } from './retention.contract.js';
import { RETENTION_STREAM } from './retention.events.js';
import { retentionAggregate, startNow } from './retention.js';

/** One saga answers a prune with erasures, and another carries those out. */
const SAGA_ROUNDS = 2;
const NOTHING: Counts = { entries: 0, bytes: 0 };

/** The operator's prune. */
export class Prune extends Command<Pruned> {
  constructor(
    readonly cause: Cause,
    readonly options: PruneBody,
  ) {
    super();
  }
}

@CommandHandler(Prune)
export class PruneHandler implements ICommandHandler<Prune> {
  constructor(
    private readonly runs: RetentionRuns,
    private readonly aggregates: Aggregates,
    private readonly settings: Settings,
    private readonly projector: Projector,
    private readonly commands: CommandBus,
    private readonly tail: LogTail,
  ) {}

  async execute({ cause, options: { olderThanDays, dryRun = false } }: Prune): Promise<Pruned> {
    const { numbers, ...unused } = await this.commands.execute(new EraseUnusedFeeds(cause, dryRun));
    const old = olderThanDays === undefined ? NOTHING : await this.pruneOld(cause, olderThanDays, dryRun, numbers);
    if (!dryRun) await this.awaitSagas();
    return { feeds: unused.feeds, entries: unused.entries + old.entries, bytes: unused.bytes + old.bytes };
  }

  private async pruneOld(cause: Cause, olderThanDays: number, dryRun: boolean, unused: number[]): Promise<Counts> {
    const started = startNow(olderThanDays, this.settings.RETENTION_DAYS, Date.now());
    const { discoveredBefore } = started.data;
    if (dryRun) return this.runs.dryRun(discoveredBefore, unused);
    await this.aggregates.decide(retentionAggregate, RETENTION_STREAM, cause, () => [started]);
    // Feeds' streams are shared, so their events name nobody.
    return this.runs.run({ ...cause, actor: null }, discoveredBefore);
  }

  /** Gives the sagas time to erase the tasks and streams of pruned entries. One that is far behind does so later. */
  private async awaitSagas(): Promise<void> {
    const sagas = this.projector.all.filter(({ consumer }) => consumer.role === 'saga');
    for (let round = 0; round < SAGA_ROUNDS; round++) {
      await this.tail.catchUp();
      await Promise.all(sagas.map((saga) => this.projector.reached(saga, saga.wanted, MAX_WAIT_MS)));
    }
  }
}
