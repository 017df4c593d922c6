import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { EntriesModel } from './entry.projection.js';
import { FeedRegistry } from '../registry/feed-registry.js';
import { entryId, splitEntryId } from '../feed/feed.contract.js';
import { feedStream } from '../feed/feed.events.js';
import { feedAggregate } from '../feed/feed.js';
import { type Progress, recordProgress } from './processing.js';
import { SAVED_PAGES, type SavedPage, savePage } from './saved-pages.js';

export type { Progress, SavedPage };

/** Records on an entry how far its page has been processed. The result says whether that changed anything. */
export class RecordProgress extends Command<boolean> {
  constructor(
    readonly cause: Cause,
    readonly entry: number,
    readonly progress: Progress,
  ) {
    super();
  }
}

@CommandHandler(RecordProgress)
export class RecordProgressHandler implements ICommandHandler<RecordProgress> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly entries: EntriesModel,
  ) {}

  async execute({ cause, entry, progress }: RecordProgress): Promise<boolean> {
    const body = await this.entries.find(entry);
    if (!body) return false;
    const { events } = await this.aggregates.decide(
      feedAggregate,
      feedStream(splitEntryId(entry).feed),
      cause,
      (feed) => recordProgress(feed, body, progress),
    );
    return events.length > 0;
  }
}

/** Gives the id of the page's entry in the caller's feed of saved pages, which is begun if `feed` is undefined. */
export class StoreSavedPage extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly feed: number | undefined,
    readonly page: SavedPage,
  ) {
    super();
  }
}

@CommandHandler(StoreSavedPage)
export class StoreSavedPageHandler implements ICommandHandler<StoreSavedPage> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly registry: FeedRegistry,
  ) {}

  async execute({ caller, feed, page }: StoreSavedPage): Promise<number> {
    feed ??= await this.registry.create({ ...caller, actor: null }, caller.actor, {
      url: SAVED_PAGES,
      credentials: null,
    });
    const { result: seq } = await this.aggregates.decide(feedAggregate, feedStream(feed), caller, (state) =>
      savePage(state, page, Date.now()),
    );
    return entryId(feed, seq);
  }
}
