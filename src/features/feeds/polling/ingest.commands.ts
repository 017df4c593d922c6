import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { StoreIfRoom } from '../../accounts/account/storage.commands.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { includes, type Ranges, rangesOf, subtract, union } from '../../../platform/primitives/ranges.js';
import { CurrentEnclosures } from '../enclosures/current-enclosures.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import { type Coverage, feedAggregate, type FeedDiff, recordFetch } from '../feed/feed.js';
import { diffDocument } from './diff-document.js';
import { FeedFetcher, type RawDocument, type Requesters } from './feed-fetcher.js';

export const WEB_PAGE = 'The address gives a web page, not a feed.';

interface Ingested extends Pick<FeedDiff, 'ttlMinutes' | 'newFeedUrl'> {
  events: FeedEvent[];
}

/** Records what a document, polled or pushed, changes in a feed. Throws `Unprocessable` or `OverQuota`. */
export class IngestDocument extends Command<Ingested> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly document: RawDocument,
    readonly coverage: Coverage,
    readonly requesters: Requesters,
    /** The document's diff against no entries, if the caller has it. It spares a new feed a second parse. */
    readonly firstDiff?: FeedDiff,
  ) {
    super();
  }
}

@CommandHandler(IngestDocument)
export class IngestDocumentHandler implements ICommandHandler<IngestDocument> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly fetcher: FeedFetcher,
    private readonly commands: CommandBus,
    private readonly enclosures: CurrentEnclosures,
  ) {}

  async execute(command: IngestDocument): Promise<Ingested> {
    const { cause, document, coverage, requesters, firstDiff } = command;
    const stream = feedStream(command.feed);
    const { outcome: diff, revision } = await diffDocument(
      (select) => this.aggregates.read(feedAggregate, stream, select),
      async (known) =>
        firstDiff && known.seqs.length === 0 && !known.isPartial
          ? firstDiff
          : this.fetcher.diff(document, known, requesters),
    );
    if (diff.kind !== 'feed') throw new Unprocessable(diff.kind === 'page' ? WEB_PAGE : diff.reason);
    // A diff is valid only for the entries that it was made against, and another document may have changed them.
    const record = (): Promise<Decided<FeedEvent, boolean>> =>
      this.aggregates.decide(feedAggregate, stream, { ...cause, actor: null }, (feed) =>
        feed.identitiesRevision === revision
          ? { events: recordFetch(feed, { diff, coverage }), result: false }
          : { events: [], result: true },
      );
    const { events, result: outdated } = await this.commands.execute(new StoreIfRoom(requesters.users, record));
    if (outdated) return this.execute(command);
    if (coverage !== 'stale' && diff.offered.length > 0) await this.renewEnclosures(command.feed, diff);
    return { events, ttlMinutes: diff.ttlMinutes, newFeedUrl: diff.newFeedUrl };
  }

  private async renewEnclosures(feed: number, diff: FeedDiff): Promise<void> {
    const readPruned = (): Promise<Ranges> =>
      this.aggregates.read(feedAggregate, feedStream(feed), ({ pruned }) => pruned);
    const pruned = await readPruned();
    const renewed = diff.renewed.filter(({ seq }) => !includes(pruned, seq));
    const asStored = subtract(union(rangesOf(diff.offered), pruned), rangesOf(renewed.map(({ seq }) => seq)));
    await this.enclosures.update(feed, renewed, asStored);
    // An erasure that overtook this poll may already have removed the feed's rows.
    await readPruned().catch(async (error: unknown) => {
      if (error instanceof StreamErased) await this.enclosures.forget([feed]);
      throw error;
    });
  }
}
