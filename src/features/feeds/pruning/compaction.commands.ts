import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { Unavailable } from '../../../platform/primitives/problems.js';
import { includes } from '../../../platform/primitives/ranges.js';
import { MAX_WAIT_MS, Projector } from '../../../platform/projections/runner/projector.js';
import { CurrentEnclosures } from '../enclosures/current-enclosures.js';
import { feedStream } from '../feed/feed.events.js';
import { type Feed, feedAggregate } from '../feed/feed.js';
import { TimelinesModel } from '../timeline/timeline.projection.js';
import { compact, entriesHeldBy, eventsToTruncate } from './compaction.js';
import { type OldEvent, readOldEvents } from './old-events.js';
import { SparedEntries } from './spared-entries.js';

const FEEDS_AT_ONCE = 4;

/** Takes the events of pruned entries out of a feed's stream, as far as its first discovery at or after `before`. */
export class CompactFeed extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
    readonly before: number,
  ) {
    super();
  }
}

/** Each step leaves the feed whole and can be repeated, also by two processes at once. */
@CommandHandler(CompactFeed)
export class CompactFeedHandler implements ICommandHandler<CompactFeed> {
  private readonly perFeed = new KeyedLimiter(1);
  private readonly limit = pLimit(FEEDS_AT_ONCE);

  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
    private readonly timelines: TimelinesModel,
    private readonly spared: SparedEntries,
    private readonly projector: Projector,
    private readonly enclosures: CurrentEnclosures,
  ) {}

  execute(command: CompactFeed): Promise<void> {
    return this.perFeed.run(String(command.feed), () => this.limit(() => this.compact(command).catch(unlessErased)));
  }

  private async compact(command: CompactFeed): Promise<void> {
    const { cause, feed, before } = command;
    const stream = feedStream(feed);
    const seen = await this.aggregates.read(feedAggregate, stream, (state) => ({ ...state }));
    // A poll removes these rows too, but only if the feed's document changes again.
    if (seen.pruned.length > 0) await this.enclosures.update(feed, [], seen.pruned);
    const old = await readOldEvents(this.store, seen, before);
    const truncated = eventsToTruncate(seen, old, before);
    if (truncated.length === 0)
      return seen.compaction ? this.store.truncate(stream, seen.compaction.firstRevision) : undefined;

    await this.awaitSagas(truncated);
    const spared = truncated.filter((event) => 'seq' in event).filter(({ seq }) => !includes(seen.pruned, seq));
    await this.spared.copy(cause, feed, spared);
    const [timeline] = await this.timelines.ofFeeds([feed]);
    const plan = {
      truncated,
      firstFetchRevision: old.slice(truncated.length).find(({ type }) => type === 'FeedFetched')?.revision ?? null,
      placements: entriesHeldBy(truncated).flatMap((seq) => {
        const entry = timeline?.entry(seq);
        return entry
          ? { seq, sortKey: entry.sortKey, time: entry.time, linkKey: entry.linkKey, titleKey: entry.titleKey }
          : [];
      }),
      now: Date.now(),
    };
    const isOutdated = (state: Feed): boolean =>
      state.compaction?.revision !== seen.compaction?.revision ||
      state.clockCorrection?.revision !== seen.clockCorrection?.revision ||
      (plan.firstFetchRevision === null && state.fetchRevision !== seen.fetchRevision);
    const { events } = await this.aggregates.decide(feedAggregate, stream, cause, (state) =>
      isOutdated(state) ? [] : [compact(state, plan)],
    );
    const [event] = events;
    if (event?.type !== 'FeedCompacted') return this.compact(command);
    await this.store.truncate(stream, event.data.truncation.firstRevision);
  }

  /** A projection can do without a truncated discovery, but a saga that missed one would never act on it. */
  private async awaitSagas(events: OldEvent[]): Promise<void> {
    const position = events.findLast(({ type }) => type === 'EntryDiscovered')?.position ?? 0;
    for (const progress of this.projector.all) {
      if (progress.consumer.role !== 'saga' || !progress.types.has('EntryDiscovered')) continue;
      if (!(await this.projector.reached(progress, position, MAX_WAIT_MS)))
        throw new Unavailable(`The ${progress.consumer.name} saga has yet to handle entries that are due for removal.`);
    }
  }
}

/** Erases the streams of a feed's spared entries that are pruned, or of all of them if the feed is erased. */
export class EraseSparedEntries extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
  ) {
    super();
  }
}

@CommandHandler(EraseSparedEntries)
export class EraseSparedEntriesHandler implements ICommandHandler<EraseSparedEntries> {
  constructor(private readonly spared: SparedEntries) {}

  execute({ cause, feed }: EraseSparedEntries): Promise<void> {
    return this.spared.eraseUnneeded(cause, feed);
  }
}
