import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { StreamErased, unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable, type Recorded } from '../../../platform/event-log/event.js';
import { includes, type Ranges, subtract, union, upTo, valuesOf } from '../../../platform/primitives/ranges.js';
import { IMPORTED_ENTRIES } from '../imported/imported-entries.js';
import { SAVED_PAGES } from '../entries/saved-pages.js';
import { type EntryEvent, type EntrySpared, feedStream, originalOf, sparedStream } from '../feed/feed.events.js';
import { FeedsModel } from '../feed/feed.projection.js';
import { FeedRegistry } from '../registry/feed-registry.js';
import { isBefore, readOldEvents } from './old-events.js';
import { type FeedPrunes, PrunesModel } from './prunes.projection.js';

export type { FeedPrunes };

/** An entry's event by its revision in the feed's stream, wherever it now is. Throws `StreamErased` if it is nowhere. */
export async function entryEventAt<E extends EntryEvent>(
  store: EventStore,
  { feed, seq }: { feed: number; seq: number },
  revision: number,
): Promise<Recorded<E>> {
  const event = await store.at<E>(feedStream(feed), revision).catch(unlessErased);
  if (event) return event;
  for await (const original of sparedEvents(store, feed, seq))
    if (original.revision === revision) return original as Recorded<E>;
  throw new StreamErased();
}

async function* sparedEvents(store: EventStore, feed: number, seq: number): AsyncGenerator<Recorded<EntryEvent>> {
  for await (const event of store.read<EntrySpared>(sparedStream(feed, seq))) {
    assertReadable(event);
    yield originalOf(event);
  }
}

/** In the order asked, each undefined if retention has never touched the feed. */
export class GetPrunes extends Query<(FeedPrunes | undefined)[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetPrunes)
export class GetPrunesHandler implements IQueryHandler<GetPrunes> {
  constructor(private readonly model: PrunesModel) {}

  execute({ feeds }: GetPrunes): Promise<(FeedPrunes | undefined)[]> {
    return this.model.findMany(feeds);
  }
}

/** The numbers of all feeds but those of saved pages and of imported entries. */
export class ListPrunableFeeds extends Query<number[]> {}

@QueryHandler(ListPrunableFeeds)
export class ListPrunableFeedsHandler implements IQueryHandler<ListPrunableFeeds> {
  constructor(private readonly model: FeedsModel) {}

  async execute(): Promise<number[]> {
    return (await this.model.model()).distinct('_id', {
      url: { $nin: [SAVED_PAGES, IMPORTED_ENTRIES] },
      gone: { $exists: false },
    });
  }
}

/** By sequence, the size of the old events of each entry that was discovered before a time and is neither offered nor kept. */
export class FindExpiredEntries extends Query<Map<number, number>> {
  constructor(
    readonly feed: number,
    readonly before: number,
    readonly kept: Ranges,
  ) {
    super();
  }
}

@QueryHandler(FindExpiredEntries)
export class FindExpiredEntriesHandler implements IQueryHandler<FindExpiredEntries> {
  constructor(
    private readonly registry: FeedRegistry,
    private readonly store: EventStore,
  ) {}

  async execute({ feed, before, kept }: FindExpiredEntries): Promise<Map<number, number>> {
    const state = await this.registry.read(feed, (current) => ({ ...current }));
    const candidates = subtract(upTo(state.head), union(union(state.pruned, state.offered), kept));
    const sizes = new Map<number, number>();
    if (candidates.length === 0) return sizes;
    const count = (seq: number, { type, size }: Pick<Recorded, 'type' | 'size'>): void => {
      if (type === 'EntryDiscovered' || sizes.has(seq)) sizes.set(seq, (sizes.get(seq) ?? 0) + size);
    };
    for (const seq of valuesOf(candidates)) {
      if (seq > (state.compaction?.head ?? 0)) break;
      for await (const event of sparedEvents(this.store, feed, seq)) {
        if (event.type === 'EntryDiscovered' && !isBefore(state, event, before)) break;
        count(seq, event);
      }
    }
    for (const event of await readOldEvents(this.store, state, before))
      if ('seq' in event && includes(candidates, event.seq)) count(event.seq, event);
    return sizes;
  }
}
