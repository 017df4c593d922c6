import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { StoreIfRoom } from '../../accounts/account/storage.commands.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { includes, type Ranges, rangesOf, subtract, union } from '../../../platform/primitives/ranges.js';
import { NONE_KNOWN } from '../diff/feed-diff.js';
import { CurrentEnclosures } from '../enclosures/current-enclosures.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import { type Coverage, feedAggregate, type FeedDiff, recordFetch } from '../feed/feed.js';
import { HeldRevisions } from '../restless/held-revisions.js';
import { type HeldBack, holdBack } from '../restless/hold-back.js';
import { diffDocument } from './diff-document.js';
import { FeedFetcher, type RawDocument, type Requesters } from './feed-fetcher.js';

export const WEB_PAGE = 'The address gives a web page, not a feed.';

interface Ingested extends Pick<FeedDiff, 'ttlMinutes' | 'newFeedUrl' | 'hubLinks'> {
  events: FeedEvent[];
  /** Some of the document's revisions must wait, so it is to be read again even if it does not change. */
  isHeldBack: boolean;
}

/** Records what a document, polled or pushed, changes in a feed. Throws `Unprocessable`, `FeedFailure` or `OverQuota`. */
export class IngestDocument extends Command<Ingested> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly document: RawDocument,
    readonly coverage: Coverage,
    readonly requesters: Requesters,
    /** The document's diff against no entries, if the caller has it, so that a new feed is not parsed twice. */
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
    private readonly heldRevisions: HeldRevisions,
  ) {}

  execute(command: IngestDocument): Promise<Ingested> {
    const ingest = (): Promise<Ingested> => this.ingest(command);
    // A caller that has made the first diff is already in its turn.
    return command.firstDiff ? ingest() : this.fetcher.inTurn(command.document, command.requesters, ingest);
  }

  private async ingest(command: IngestDocument): Promise<Ingested> {
    const { cause, coverage, requesters, firstDiff } = command;
    const stream = feedStream(command.feed);
    const { watch, baseline } = await this.aggregates.read(feedAggregate, stream, (feed) => ({
      watch: feed.watch,
      baseline: feed.baseline,
    }));
    const showsChanges = watch?.kind === 'page';
    // An old copy from a cache would show as a change back.
    if (showsChanges && coverage !== 'whole')
      return { events: [], ttlMinutes: null, newFeedUrl: null, isHeldBack: false };
    const watched = watch && (await this.fetcher.readWatched(command.document, { watch, baseline }, requesters));
    const document = watched?.document ?? command.document;
    const baselines: FeedEvent[] =
      watched?.baseline === undefined
        ? []
        : [{ type: 'BaselineRecorded', data: { feed: command.feed, text: watched.baseline } }];
    const { outcome: diff, revision } = await diffDocument(
      (select) => this.aggregates.read(feedAggregate, stream, select),
      async (known) =>
        firstDiff && known.seqs.length === 0 && !known.isPartial
          ? firstDiff
          : // Each change is a new entry, even if it repeats an earlier one.
            this.fetcher.diff(document, showsChanges ? NONE_KNOWN : known, requesters),
    );
    if (diff.kind !== 'feed') throw new Unprocessable(diff.kind === 'page' ? WEB_PAGE : diff.reason);
    const hasStreaks = await this.aggregates.read(
      feedAggregate,
      stream,
      ({ editStreaks }) => Object.keys(editStreaks).length > 0,
    );
    const before = hasStreaks ? await this.heldRevisions.of(command.feed) : [];
    // A diff is valid only for the entries that it was made against, and another document may have changed them.
    const record = (): Promise<Decided<FeedEvent, HeldBack | undefined>> =>
      this.aggregates.decide(feedAggregate, stream, { ...cause, actor: null }, (feed) => {
        if (feed.identitiesRevision !== revision || feed.baseline !== baseline)
          return { events: [], result: undefined };
        const result = holdBack(feed.editStreaks, before, { diff, isWhole: coverage === 'whole', now: Date.now() });
        return { events: [...recordFetch(feed, { diff: result.diff, coverage }), ...baselines], result };
      });
    const { events, result } = await this.commands.execute(new StoreIfRoom(requesters.users, record));
    if (!result) return this.ingest(command);
    if (coverage !== 'stale' && before.length + diff.offered.length > 0)
      await this.keepUnrecorded(command.feed, result, hasStreaks);
    const { ttlMinutes, newFeedUrl, hubLinks } = diff;
    return { events, ttlMinutes, newFeedUrl, hubLinks, isHeldBack: result.held.length > 0 };
  }

  /** Keeps what the document says of its entries and the log does not. */
  private async keepUnrecorded(feed: number, { diff, held }: HeldBack, hadStreaks: boolean): Promise<void> {
    const readPruned = (): Promise<Ranges> =>
      this.aggregates.read(feedAggregate, feedStream(feed), ({ pruned }) => pruned);
    const pruned = await readPruned();
    const renewed = diff.renewed.filter(({ seq }) => !includes(pruned, seq));
    const asStored = subtract(union(rangesOf(diff.offered), pruned), rangesOf(renewed.map(({ seq }) => seq)));
    // Only an entry with an edit streak has a held revision, and a prune ends the streak but leaves the revision.
    const mayHaveHeld = hadStreaks || held.length > 0 || pruned.length > 0;
    await Promise.all([
      this.enclosures.update(feed, renewed, asStored),
      mayHaveHeld && this.heldRevisions.replace(feed, held),
    ]);
    // An erasure that overtook this poll may already have removed the feed's rows.
    await readPruned().catch(async (error: unknown) => {
      if (error instanceof StreamErased)
        await Promise.all([this.enclosures.forget([feed]), this.heldRevisions.forget([feed])]);
      throw error;
    });
  }
}
