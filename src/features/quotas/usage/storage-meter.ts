import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { isRecent } from '../../../platform/primitives/recent.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import { isMarkType, RELEASING_TYPES } from '../../reading/reader/reader.events.js';
import { FeedTiesModel } from '../unused-feeds/feed-tie.projection.js';
import { UnusedFeeds } from '../unused-feeds/unused-feeds.js';
import { COUNTED_TYPES, StoredBytesModel } from '../stored-bytes/stored-bytes.projection.js';

const MAX_AGE_MS = 10 * 60_000;
const CACHED_USERS = 10_000;
/** The key of the measurement of the whole server. */
const EVERYONE = '';

const COUNTED = new Set<string>(COUNTED_TYPES);
const MAY_LOWER = new Set([
  ...['SourceAdded', 'SourceRemoved', ...RELEASING_TYPES],
  ...['EntriesPruned', 'FeedErased', 'TaskErased', 'CrawlErased', 'CommentErased', 'ShareRevoked', 'AccountErased'],
  'RuleDeleted',
]);

interface Measurement {
  bytes: Promise<number>;
  /** When it began, and the meter's counters then. */
  at: number;
  written: number;
  lowerings: number;
}

/**
 * Tells how much an account stores. A figure cannot have grown by more than all that the log has gained since it was
 * measured, so an account is measured again only when that could have taken it to the limit in question.
 */
@Injectable()
export class StorageMeter {
  private readonly measurements = new LRUCache<string, Measurement>({ max: CACHED_USERS });
  private readonly startedAt: number;
  /** The counted bytes, and the events that may lower a figure, that this node has seen. */
  private written = 0;
  private lowerings = 0;

  constructor(
    private readonly stored: StoredBytesModel,
    private readonly ties: FeedTiesModel,
    private readonly unused: UnusedFeeds,
    private readonly projector: Projector,
    tail: LogTail,
  ) {
    this.startedAt = tail.position;
    tail.listen(({ type, data, size, unreadable }) => {
      if (COUNTED.has(type)) this.written += size;
      if (MAY_LOWER.has(type)) this.lowerings++;
      // These give their user a feed, with bytes that may have been written long before.
      const addsFeed = !unreadable && (type === 'SourceAdded' || (isMarkType(type) && 'saved' in (data as object)));
      if (addsFeed) this.measurements.delete((data as { user: string }).user);
    });
  }

  bytesOf(user: string): Promise<number> {
    return this.measure(user).bytes;
  }

  /** False while the figures are first being built or are stuck, so that an upgrade or a fault stops no polls. */
  async hasReached(user: string, limit: number): Promise<boolean> {
    const earlier = this.measurements.peek(user);
    if (await this.isFarBelow(user, limit)) return false;
    const { bytes, lowerings } = this.latest(user);
    if (lowerings === this.lowerings && (await bytes) >= limit) return true;
    // Concurrent callers share a measurement that began after they asked.
    const latest = this.latest(user);
    return (await (latest === earlier ? this.measure(user) : latest).bytes) >= limit;
  }

  /** True if the account is known to be below `limit` without a new measurement, or if quotas are not enforced yet. */
  async isFarBelow(user: string, limit: number): Promise<boolean> {
    return !this.isReady() || (await this.isSurelyBelow(EVERYONE, limit)) || this.isSurelyBelow(user, limit);
  }

  private isReady(): boolean {
    return [this.stored, this.ties].every((model) => {
      const { applied, checkpoint } = this.projector.progressOf(model);
      return applied.value >= this.startedAt && !checkpoint?.live.stuck;
    });
  }

  private async isSurelyBelow(key: string, limit: number): Promise<boolean> {
    const { bytes, written } = this.latest(key);
    return (await bytes) + this.written - written < limit;
  }

  private latest(key: string): Measurement {
    const known = this.measurements.get(key);
    return known && isRecent(known.at, MAX_AGE_MS) ? known : this.measure(key);
  }

  private measure(key: string): Measurement {
    const { written, lowerings } = this;
    const bytes = key === EVERYONE ? this.stored.total() : this.sumFor(key);
    const measurement = { bytes, at: Date.now(), written, lowerings };
    this.measurements.set(key, measurement);
    bytes.catch(() => this.measurements.delete(key));
    return measurement;
  }

  private async sumFor(user: string): Promise<number> {
    return this.stored.total({ $or: [{ user }, { feed: { $in: await this.unused.feedsChargedTo(user) } }] });
  }
}
