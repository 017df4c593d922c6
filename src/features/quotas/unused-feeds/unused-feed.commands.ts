import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { DiscardNewFeeds } from '../../feeds/registry/closing.commands.js';
import { StoredBytesModel } from '../stored-bytes/stored-bytes.projection.js';
import { FeedTiesModel } from './feed-tie.projection.js';
import { UnusedFeeds } from './unused-feeds.js';

export interface ErasedFeeds {
  feeds: number;
  entries: number;
  bytes: number;
}

/** Erases every unused feed now, however briefly it has been so, and counts what went. A dry run only counts. */
export class EraseUnusedFeeds extends Command<ErasedFeeds & { numbers: number[] }> {
  constructor(
    readonly cause: Cause,
    readonly dryRun: boolean,
  ) {
    super();
  }
}

@CommandHandler(EraseUnusedFeeds)
export class EraseUnusedFeedsHandler implements ICommandHandler<EraseUnusedFeeds> {
  constructor(
    private readonly unused: UnusedFeeds,
    private readonly stored: StoredBytesModel,
  ) {}

  async execute({ cause, dryRun }: EraseUnusedFeeds): Promise<ErasedFeeds & { numbers: number[] }> {
    const found = await this.unused.all();
    let numbers = found.map(({ feed }) => feed);
    const sizes = await this.stored.ofFeeds(numbers);
    if (!dryRun) {
      numbers = await this.unused.close(cause, found, () => true);
      await this.unused.eraseClosed(cause);
    }
    const sum = (field: 'entries' | 'bytes'): number =>
      numbers.reduce((total, feed) => total + (sizes.get(feed)?.[field] ?? 0), 0);
    return { feeds: numbers.length, entries: sum('entries'), bytes: sum('bytes'), numbers };
  }
}

/** For an account that is closed and not yet erased: commits the erasure of the shared feeds that it used last. */
export class CloseOrphanedFeeds extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
  ) {
    super();
  }
}

@CommandHandler(CloseOrphanedFeeds)
export class CloseOrphanedFeedsHandler implements ICommandHandler<CloseOrphanedFeeds> {
  constructor(
    private readonly unused: UnusedFeeds,
    private readonly ties: FeedTiesModel,
  ) {}

  async execute({ cause, user }: CloseOrphanedFeeds): Promise<void> {
    const found = await this.unused.among(await this.ties.feedsWhere({ user }));
    await this.unused.close(cause, found, ({ orphaned }) => orphaned);
  }
}

@CommandHandler(DiscardNewFeeds)
export class DiscardNewFeedsHandler implements ICommandHandler<DiscardNewFeeds> {
  constructor(private readonly unused: UnusedFeeds) {}

  async execute({ cause, feeds }: DiscardNewFeeds): Promise<void> {
    await this.unused.close(cause, await this.unused.among(feeds), ({ leftBy }) => leftBy === null);
  }
}
