import { Injectable } from '@nestjs/common';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { includes } from '../../../platform/primitives/ranges.js';
import {
  feedsOf,
  isCategoryEvent,
  isRuleRunEvent,
  isMarkType,
  isSourceStart,
  type MarkEvent,
  type ReaderEvent,
  readerStream,
  type SourceAdded,
  type SourceEvent,
  type SourceStart,
  type SubscriptionEvent,
} from '../reader/reader.events.js';
import { noSuchSource } from '../reader/subscription.decisions.js';
import { isMarkRow, markedIn, type Row } from '../replay/index-rows.js';
import { ReaderIndexModel } from '../replay/reader-index.projection.js';

/** A source's time with one feed: from when it was added or moved there, until it was deleted or moved on. */
export interface SourcePeriod {
  added: Recorded<SourceAdded>;
  /** What the source began with. Undefined if no fetch has succeeded for it. */
  start?: SourceStart['data'];
  /** The event that ended the period. */
  removed?: Recorded;
}

/**
 * Reads the history of one user's actions in one feed from the log, using the `reader-index` projection to find them.
 */
@Injectable()
export class ReaderHistory {
  constructor(
    private readonly index: ReaderIndexModel,
    private readonly store: EventStore,
  ) {}

  /** One for each address that the source has had, oldest first. Throws `NotFound` unless it is or was the user's. */
  async periods(user: string, source: string): Promise<SourcePeriod[]> {
    const additions = await this.index.additions(user, source);
    if (additions.length === 0) throw noSuchSource();
    const periods: SourcePeriod[] = [];
    for (const { feed, revision } of additions) {
      const added = await this.store.at<SourceAdded>(readerStream(user), revision);
      const period: SourcePeriod = { added, start: added.data.pending ? undefined : added.data };
      for await (const event of this.sourceEvents(user, feed, revision + 1)) {
        if (event.type === 'SourceStarted' && !event.data.pending) period.start ??= event.data;
        if (event.type !== 'SourceRemoved' && event.data.stopped?.why !== 'moved') continue;
        period.removed = event;
        break;
      }
      periods.push(period);
    }
    return periods;
  }

  /** The events about a feed from a revision on. Those whose rows `wanted` refuses are not read. */
  async *events(
    user: string,
    feed: number,
    from: number,
    wanted: (row: Row) => boolean = () => true,
  ): AsyncGenerator<Recorded<SubscriptionEvent>, undefined> {
    for await (const rows of this.index.rows(user, { from, feed })) {
      for (const [revision] of rows.filter((row) => mayConcern(row, feed) && wanted(row))) {
        const event = await this.store.at<ReaderEvent>(readerStream(user), revision);
        if (concerns(event, feed)) yield event as Recorded<SubscriptionEvent>;
      }
    }
  }

  /** All of the user's events about a feed but marks. */
  sourceEvents(user: string, feed: number, from = 0): AsyncIterable<Recorded<SourceEvent>> {
    const wanted = (row: Row): boolean => !isMarkRow(row) && !isMarkType(row[2]);
    return this.events(user, feed, from, wanted) as AsyncIterable<Recorded<SourceEvent>>;
  }

  async *marksOn(user: string, feed: number, seq: number, from: number): AsyncGenerator<Recorded<MarkEvent>> {
    const wanted = (row: Row): boolean => (isMarkRow(row) ? includes(markedIn(row, feed), seq) : isMarkType(row[2]));
    for await (const event of this.events(user, feed, from, wanted) as AsyncIterable<Recorded<MarkEvent>>) {
      if (includes(event.data.entries[feed] ?? [], seq)) yield event;
    }
  }

  /** The revision of the feed's stream from which the user has had an entry. */
  async firstFetchWith(user: string, feed: number, seq: number): Promise<number> {
    let from = 0;
    for await (const event of this.sourceEvents(user, feed)) {
      if (!isSourceStart(event)) continue;
      from = event.data.fetchRevision;
      if (!includes(event.data.hidden, seq)) break;
    }
    return from;
  }
}

function mayConcern(row: Row, feed: number): boolean {
  if (isMarkRow(row)) return markedIn(row, feed).length > 0;
  return row[3] === null || concerns({ type: row[2], data: row[3] } as ReaderEvent, feed);
}

function concerns(event: ReaderEvent, feed: number): boolean {
  return !isCategoryEvent(event) && !isRuleRunEvent(event) && feedsOf(event).includes(feed);
}
