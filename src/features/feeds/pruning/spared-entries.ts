import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { intersect, rangesOf, valuesOf } from '../../../platform/primitives/ranges.js';
import { type EntryEvent, type EntrySpared, feedStream, sparedStream } from '../feed/feed.events.js';
import { type SparedEntriesErased, stampOf } from '../feed/pruning.events.js';
import { FeedRegistry } from '../registry/feed-registry.js';
import type { EntryEventRef } from './old-events.js';
import { SparedEntriesModel } from './spared-entry.projection.js';

const STREAMS_AT_ONCE = 16;
const STREAMS_PER_ERASURE = 5000;

/** The revisions of the feed's stream that an entry's stream has copies of. */
const copies: Aggregate<Set<number>, EntrySpared> = {
  initial: () => new Set(),
  evolve: (revisions, { data }) => revisions.add(data.original.revision),
};

/**
 * An entry is spared when it is kept while its feed's stream is truncated. Its events are copied to a stream of its
 * own.
 */
@Injectable()
export class SparedEntries {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
    private readonly erasures: Erasures,
    private readonly registry: FeedRegistry,
    private readonly model: SparedEntriesModel,
  ) {}

  /** Copies events to their entries' streams, in order, unless they are there already. */
  async copy(cause: Cause, feed: number, events: EntryEventRef[]): Promise<void> {
    const bySeq = new Map<number, number[]>();
    for (const { seq, revision } of events) if (!bySeq.get(seq)?.push(revision)) bySeq.set(seq, [revision]);
    await pLimit(STREAMS_AT_ONCE).map(bySeq, async ([seq, revisions]) => {
      // Meanwhile another process may have pruned the entry, or copied the event and truncated it.
      for (const revision of revisions) await this.copyOne(cause, feed, seq, revision).catch(unlessErased);
    });
  }

  async eraseUnneeded(cause: Cause, feed: number): Promise<void> {
    const spared = await this.model.inFeed(feed);
    if (spared.length === 0) return;
    const pruned = await this.registry.read(feed, (state) => state.pruned).catch(unlessErased);
    const unneeded = [...valuesOf(intersect(spared, pruned ?? spared))];
    while (unneeded.length > 0) {
      const seqs = unneeded.splice(0, STREAMS_PER_ERASURE);
      const streams = seqs.map((seq) => sparedStream(feed, seq));
      // The streams are closed first, or a late copy could bring back what the event has projections drop.
      await pLimit(STREAMS_AT_ONCE).map(streams, (stream) => this.erasures.complete(stream));
      const erased: SparedEntriesErased = {
        type: 'SparedEntriesErased',
        data: { feed, entries: rangesOf(seqs), streams },
      };
      await this.erasures.begin(cause, erased);
    }
  }

  private async copyOne(cause: Cause, feed: number, seq: number, revision: number): Promise<void> {
    const event = await this.store.at<EntryEvent>(feedStream(feed), revision);
    const original = { ...stampOf(event), ...({ type: event.type, data: event.data } as EntryEvent) };
    await this.aggregates.decide(copies, sparedStream(feed, seq), cause, (copied): EntrySpared[] =>
      copied.has(revision) ? [] : [{ type: 'EntrySpared', data: { feed, seq, original } }],
    );
  }
}
