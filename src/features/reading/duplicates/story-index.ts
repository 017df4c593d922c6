import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Recorded } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { entryId } from '../../feeds/feed/feed.contract.js';
import type { EntryDiscovered } from '../../feeds/feed/feed.events.js';
import { NO_KEY, storyKeysOf } from '../../feeds/timeline/timeline.contract.js';
import { GetTimelines } from '../../feeds/timeline/timeline.queries.js';
import { isSourceStart, readerStream } from '../reader/reader.events.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { KeyTable } from './key-table.js';

/** About 80 MB. Nothing is ever taken out of the table, so one that has grown past this is begun again. */
const MAX_KEYS = 4_000_000;
/** A table that fills up at once, because the entries being read are that many, serves for this long all the same. */
const MIN_AGE_MS = 10 * 60_000;

/** A table, and whose keys it has. Each promise resolves when those are in it. */
class Contents {
  readonly table = new KeyTable();
  readonly feeds = new Map<number, Promise<void>>();
  /** By the user's stream. */
  readonly users = new Map<string, Promise<unknown>>();
  readonly begunAt = performance.now();

  add(key: number, feed: number, seq: number): void {
    if (key !== NO_KEY) this.table.add(key, entryId(feed, seq));
  }
}

/**
 * Finds entries by their link or title key. It is in memory only, and has each feed once, from when one of its subscribers
 * first reads on this node. It may also give entries that are gone, and give one twice.
 */
@Injectable()
export class StoryIndex {
  private contents = new Contents();

  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly queries: QueryBus,
    tail: LogTail,
  ) {
    tail.listen((event) => {
      if (isSourceStart(event)) this.contents.users.delete(event.stream);
      else if (event.type === 'EntryDiscovered' && !event.unreadable) this.note(event as Recorded<EntryDiscovered>);
    });
  }

  /** A table that has the keys of all the user's feeds. */
  async tableFor(user: string): Promise<KeyTable> {
    if (this.contents.table.size > MAX_KEYS && performance.now() - this.contents.begunAt > MIN_AGE_MS)
      this.contents = new Contents();
    const [{ contents }, stream] = [this, readerStream(user)];
    if (!contents.users.has(stream)) contents.users.set(stream, this.addFeedsOf(user, contents));
    await contents.users.get(stream)?.catch((error: unknown) => {
      contents.users.delete(stream);
      throw error;
    });
    return contents.table;
  }

  /** A table that has the keys of these feeds. */
  async tableWith(feeds: number[]): Promise<KeyTable> {
    const { contents } = this;
    await this.addFeeds(feeds, contents);
    return contents.table;
  }

  private note({ data }: EntryDiscovered): void {
    if (!this.contents.feeds.has(data.feed)) return;
    const { linkKey, titleKey } = storyKeysOf(data);
    for (const key of [linkKey, titleKey]) this.contents.add(key, data.feed, data.seq);
  }

  private async addFeedsOf(user: string, contents: Contents): Promise<unknown> {
    return this.addFeeds([...(await this.subscriptions.byFeed(user)).keys()], contents);
  }

  private addFeeds(feeds: number[], contents: Contents): Promise<unknown> {
    const missing = feeds.filter((feed) => !contents.feeds.has(feed));
    const adding = this.queries.execute(new GetTimelines(missing)).then(
      (timelines) =>
        missing.forEach((feed, at) => timelines[at]?.forEachKey((key, seq) => contents.add(key, feed, seq))),
      (error: unknown) => {
        for (const feed of missing) contents.feeds.delete(feed);
        throw error;
      },
    );
    for (const feed of missing) contents.feeds.set(feed, adding);
    return Promise.all(new Set([adding, ...feeds.flatMap((feed) => contents.feeds.get(feed) ?? [])]));
  }
}
