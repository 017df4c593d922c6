import { Injectable } from '@nestjs/common';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { includes } from '../../../platform/primitives/ranges.js';
import { noSuchSource } from '../reader/subscription.decisions.js';
import {
  type MarkEvent,
  isMarkType,
  isSourceStart,
  readerStream,
  type SourceAdded,
  type SourceStart,
  type SubscriptionEvent,
} from '../reader/reader.events.js';
import { evolveSubscription, type Subscription } from '../reader/subscription.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { FLAG_CHANGES } from '../reader/flags.js';
import { markValueOf } from '../reader/marks.js';
import { NetMarks } from '../replay/net-marks.js';
import { type Pointer, ReaderIndexModel } from '../replay/reader-index.projection.js';

/** One source, from when it was added until it was deleted, if it was. */
export interface SourcePeriod {
  added: Recorded<SourceAdded>;
  /** What the source began with. Undefined if no fetch has succeeded for it. */
  start?: SourceStart['data'];
  removed?: Recorded;
}

/**
 * Reads the history of one user's actions in one feed from the log, using the `reader-index` projection to find them.
 */
@Injectable()
export class ReaderHistory {
  constructor(
    private readonly index: ReaderIndexModel,
    private readonly subscriptions: SubscriptionsModel,
    private readonly store: EventStore,
  ) {}

  /** Throws `NotFound` unless the source is or was the user's. */
  async period(user: string, source: string): Promise<SourcePeriod> {
    const found = await this.index.added(user, source);
    if (!found) throw noSuchSource();
    const added = await this.store.at<SourceAdded>(readerStream(user), found.revision);
    const next = async (wanted: Pointer[1]): Promise<Recorded<SubscriptionEvent> | undefined> =>
      (await this.events(user, found.feed, found.revision, ([, type]) => type === wanted).next()).value;
    const started = added.data.pending ? await next('SourceStarted') : added;
    const start = started && isSourceStart(started) && started.data.source === source ? started.data : undefined;
    const current = (await this.subscriptions.one(user, found.feed))?.source === source;
    return { added, start, removed: current ? undefined : await next('SourceRemoved') };
  }

  /** The events about a feed from a revision on. Those that `wanted` refuses are not read. */
  async *events(
    user: string,
    feed: number,
    from: number,
    wanted: (pointer: Pointer) => boolean = () => true,
  ): AsyncGenerator<Recorded<SubscriptionEvent>, undefined> {
    for await (const pointers of this.index.pointers(user, feed, from)) {
      for (const [revision] of pointers.filter(wanted)) {
        const event = await this.store.at<SubscriptionEvent>(readerStream(user), revision);
        if ('entries' in event.data ? feed in event.data.entries : event.data.feed === feed) yield event;
      }
    }
  }

  async *marksOn(user: string, feed: number, seq: number, from: number): AsyncGenerator<Recorded<MarkEvent>> {
    const wanted = ([, type, , seqs]: Pointer): boolean => isMarkType(type) && (!seqs || includes(seqs, seq));
    for await (const event of this.events(user, feed, from, wanted) as AsyncIterable<Recorded<MarkEvent>>) {
      if (includes(event.data.entries[feed] ?? [], seq)) yield event;
    }
  }

  /** The revision of the feed's stream from which the user has had an entry. */
  async firstFetchWith(user: string, feed: number, seq: number): Promise<number> {
    let from = 0;
    for await (const event of this.events(user, feed, 0, ([, type]) => !isMarkType(type))) {
      if (!isSourceStart(event)) continue;
      from = event.data.fetchRevision;
      if (!includes(event.data.hidden, seq)) break;
    }
    return from;
  }

  async subscriptionAt(user: string, feed: number, at: Date): Promise<Subscription | undefined> {
    const stream = readerStream(user);
    let [subscription, marks] = [undefined as Subscription | undefined, new NetMarks()];
    const pointers: Pointer[] = [];
    for await (const block of this.index.pointers(user, feed, 0)) pointers.push(...block);
    // An event that a wrong clock dated in the future still took place before those that follow it.
    const last = pointers.findLastIndex(([, , time]) => time <= at.getTime());
    for (const [revision, type, , seqs] of pointers.slice(0, last + 1)) {
      if (isMarkType(type) && seqs && type !== 'EntriesLabelled' && type !== 'EntriesUnlabelled') {
        marks.add(FLAG_CHANGES[type].flag, seqs);
      } else if (isMarkType(type)) {
        const event = await this.store.at<MarkEvent>(stream, revision);
        marks.add(markValueOf(event).mark, event.data.entries[feed] ?? []);
      } else {
        const event = await this.store.at<SubscriptionEvent>(stream, revision);
        [subscription, marks] = [evolveSubscription(marks.applyTo(subscription), event, feed), new NetMarks()];
      }
    }
    return marks.applyTo(subscription);
  }
}
