import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Caller } from '../../../platform/http/access.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';
import { feedStream } from '../feed/feed.events.js';
import { feedAggregate } from '../feed/feed.js';
import { FeedRegistry } from '../registry/feed-registry.js';
import { IMPORTED_ENTRIES, storeEntries } from './imported-entries.js';
import type { ImportedEntry } from './imported.contract.js';
import type { prepareEntries } from './prepare-entries.js';

const PREPARE = { file: new URL('./prepare-entries.js', import.meta.url), name: 'prepareEntries', seconds: 30 };

/**
 * Sanitises entries, and stores them in the caller's feed of imported entries, which is begun if `feed` is undefined.
 * Gives each one's sequence, or null if its markup is past a limit.
 */
export class StoreImportedEntries extends Command<{ feed: number; seqs: (number | null)[] }> {
  constructor(
    readonly caller: Caller,
    readonly feed: number | undefined,
    readonly entries: ImportedEntry[],
  ) {
    super();
  }
}

@CommandHandler(StoreImportedEntries)
export class StoreImportedEntriesHandler implements ICommandHandler<StoreImportedEntries> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly registry: FeedRegistry,
    private readonly workers: WorkerPool,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, feed, entries }: StoreImportedEntries): Promise<{ feed: number; seqs: (number | null)[] }> {
    await this.commands.execute(new RequireRoom([caller.actor]));
    const prepared = await this.workers
      .run<typeof prepareEntries>({ ...PREPARE, owner: caller.actor }, entries)
      .catch((error: unknown) => {
        if (error instanceof TaskTooCostly) return entries.map(() => null);
        throw error;
      });
    const address = { url: IMPORTED_ENTRIES, credentials: null };
    feed ??= await this.registry.create({ ...caller, actor: null }, caller.actor, address);
    const { result: seqs } = await this.aggregates.decide(feedAggregate, feedStream(feed), caller, (state) =>
      storeEntries(state, prepared, Date.now()),
    );
    return { feed, seqs };
  }
}
