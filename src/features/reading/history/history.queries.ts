import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { GetFeedAt } from '../../feeds/feed/feed-history.queries.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { feedStream } from '../../feeds/feed/feed.events.js';
import type { Page, PageQuery } from '../../../platform/http/fields.js';
import { History, type HistoryItem } from '../../../platform/history/history.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { GetEntry } from '../entries/entry.queries.js';
import { FeedHistory } from './feed-history.js';
import { type SourcePeriod, ReaderHistory } from './reader-history.js';
import { publicMarkData, publicReaderData } from './public-data.js';
import { readerStream } from '../reader/reader.events.js';
import { isCurrent } from '../reader/subscription.js';
import { PastFeeds } from '../replay/past-feeds.js';
import type { Source } from '../subscriptions/subscription.contract.js';
import { unreadIn, withFeed } from '../subscriptions/subscribed-feeds.js';
import { GetIconPaths } from '../../feeds/icons/icon.queries.js';
import { sourceOf } from '../subscriptions/source-view.js';

/** Throws `NotFound` unless the source is or was the user's. */
export class GetSourceHistory extends Query<Page<HistoryItem>> {
  constructor(
    readonly user: string,
    readonly source: string,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(GetSourceHistory)
export class GetSourceHistoryHandler implements IQueryHandler<GetSourceHistory> {
  constructor(
    private readonly history: History,
    private readonly reader: ReaderHistory,
    private readonly feed: FeedHistory,
  ) {}

  async execute({ user, source, page }: GetSourceHistory): Promise<Page<HistoryItem>> {
    const parts = (await this.reader.periods(user, source)).flatMap((period) => {
      const { stream, revision, data } = period.added;
      const own = { stream, from: revision, read: (from: number) => this.own(period, from) };
      const feeds = {
        stream: feedStream(data.feed),
        from: (period.start ?? data).fetchRevision,
        read: (from: number) => untilErased(this.feed.during(period, from)),
      };
      return [own, feeds];
    });
    return this.feed.withDiffs(user, await this.history.page(parts, page));
  }

  private async *own({ added: { data }, removed }: SourcePeriod, from: number): AsyncGenerator<Recorded> {
    for await (const event of this.reader.events(data.user, data.feed, from)) {
      if (removed && event.revision > removed.revision) return;
      yield { ...event, data: publicReaderData(event, data.feed) };
    }
  }
}

/** Once a former source's feed is erased, its history has only what the user did. */
async function* untilErased(events: AsyncIterable<Recorded>): AsyncGenerator<Recorded> {
  try {
    yield* events;
  } catch (error) {
    unlessErased(error);
  }
}

/** Throws `NotFound` unless the user can see the entry. */
export class GetEntryHistory extends Query<Page<HistoryItem>> {
  constructor(
    readonly user: string,
    readonly entry: number,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(GetEntryHistory)
export class GetEntryHistoryHandler implements IQueryHandler<GetEntryHistory> {
  constructor(
    private readonly history: History,
    private readonly reader: ReaderHistory,
    private readonly feed: FeedHistory,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, entry, page }: GetEntryHistory): Promise<Page<HistoryItem>> {
    const { body } = await this.queries.execute(new GetEntry(user, entry));
    const { feed, seq } = splitEntryId(entry);
    const since = await this.reader.firstFetchWith(user, feed, seq);
    const own = { stream: readerStream(user), read: (from: number) => this.own(user, entry, from) };
    const feeds = { stream: feedStream(feed), read: (from: number) => this.feed.versions(body, since, from) };
    return this.feed.withDiffs(user, await this.history.page([own, feeds], page));
  }

  private async *own(user: string, entry: number, from: number): AsyncGenerator<Recorded> {
    const { feed, seq } = splitEntryId(entry);
    for await (const event of this.reader.marksOn(user, feed, seq, from)) {
      yield { ...event, data: { entry: String(entry), ...publicMarkData(event) } };
    }
  }
}

/** Throws `NotFound` unless the user had the source at that time. */
export class GetSourceAt extends Query<Source> {
  constructor(
    readonly user: string,
    readonly source: string,
    readonly at: Date,
  ) {
    super();
  }
}

@QueryHandler(GetSourceAt)
export class GetSourceAtHandler implements IQueryHandler<GetSourceAt> {
  constructor(
    private readonly pastFeeds: PastFeeds,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, source, at }: GetSourceAt): Promise<Source> {
    const subscribedFeeds = await this.pastFeeds.of(user, { source }, at);
    const current = subscribedFeeds.find(({ subscription }) => isCurrent(subscription));
    const feed = current && (await this.queries.execute(new GetFeedAt(current.feed._id, at)));
    if (!current || !feed) throw new NotFound('source: you have deleted it, and its feed has since been erased');
    const { subscription, timeline } = current;
    // A poll that changes nothing is no event, so the log knows only the fetches that brought something.
    const arrival = timeline.entry(current.feed.head)?.time;
    const lastFetchedAt = arrival === undefined ? null : new Date(arrival).toISOString();
    const icons = await this.queries.execute(new GetIconPaths([feed]));
    const polled = { lastFetchedAt, nextFetchAt: null, error: null };
    const unread = subscribedFeeds.reduce((sum, each) => sum + unreadIn(each), 0);
    return { ...sourceOf(withFeed(subscription, feed, timeline), polled, icons.get(feed._id)), unread };
  }
}
