import { LRUCache } from 'lru-cache';
import type { LogTail } from '../../../platform/event-log/log-tail.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import { feedEvents } from '../../feeds/feed/feed.events.js';
import { readerStream } from '../reader/reader.events.js';
import type { SubscriptionsModel } from './subscription.projection.js';

/** A rebuild of the feeds' read models changes them without an event, so what depends on feeds expires quickly. */
const WITH_FEEDS_MS = 1000;

interface Options<Value> {
  /** The cache's size is measured in sources. */
  maxSources: number;
  sourcesIn(value: Value): number;
  /** A value is also dropped when any feed changes. */
  dependsOnFeeds: boolean;
}

/** A value for each user that is derived from their subscriptions. It is kept until the user's next event, or a rebuild. */
export class ReaderCache<Value> {
  /** By the user's stream. */
  private readonly cache: LRUCache<string, Promise<Value>>;
  private epoch = 0;

  constructor(
    tail: LogTail,
    private readonly subscriptions: SubscriptionsModel,
    private readonly options: Options<Value>,
  ) {
    const { maxSources, dependsOnFeeds } = options;
    this.cache = new LRUCache({ maxSize: maxSources, ...(dependsOnFeeds && { ttl: WITH_FEEDS_MS }) });
    tail.listen(({ type, stream, data, unreadable }) => {
      if (type === 'AccountErased' && !unreadable) this.delete((data as AccountErased['data']).user);
      else if (!(type in feedEvents)) this.cache.delete(stream);
      // `EntryProcessed` changes no count or list, and comes several times for each scraped entry.
      else if (dependsOnFeeds && type !== 'EntryProcessed' && this.cache.size > 0) this.cache.clear();
    });
  }

  /** The kept value, or else the one that `load` gives. */
  get(user: string, load: () => Promise<Value>): Promise<Value> {
    const epoch = this.subscriptions.cacheEpoch();
    if (epoch !== this.epoch) this.cache.clear();
    this.epoch = epoch;
    const stream = readerStream(user);
    return this.cache.get(stream) ?? this.keep(stream, load());
  }

  delete(user: string): void {
    this.cache.delete(readerStream(user));
  }

  /** The promise is cached at once, so that an event which comes during the load evicts it. */
  private async keep(stream: string, loading: Promise<Value>): Promise<Value> {
    this.cache.set(stream, loading, { size: 1 });
    const value = await loading.catch((error: unknown) => {
      this.cache.delete(stream);
      throw error;
    });
    // However large they are, four accounts fit.
    const size = Math.min(this.options.sourcesIn(value) + 1, this.options.maxSources / 4);
    if (this.cache.peek(stream) === loading) this.cache.set(stream, Promise.resolve(value), { size });
    return value;
  }
}
