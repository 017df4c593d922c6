import { randomUUID } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { pause } from '../../platform/concurrency/wake-signal.js';
import { type Cause, ownCause } from '../../platform/event-log/event.js';
import { LogTail } from '../../platform/event-log/log-tail.js';
import { isOutage } from '../../platform/mongo/mongo.js';
import { isRecent } from '../../platform/primitives/recent.js';
import { Projector } from '../../platform/projections/runner/projector.js';
import { logger } from '../../platform/telemetry/logger.js';
import { RELEASING_TYPES } from '../reading/reader/reader.events.js';
import { FeedTiesModel } from './unused-feeds/feed-tie.projection.js';
import { isExpired, type UnusedFeed } from './unused-feeds/feed-use.js';
import { UnusedFeeds } from './unused-feeds/unused-feeds.js';
import { ResumePolls } from '../feeds/polling/poll.commands.js';
import { Quotas } from './usage/quotas.js';

const TICK_MS = 1000;
const RESUME_EVERY_MS = 5000;
const LIST_MAX_AGE_MS = 5 * 60_000;

/** How old the list of unused feeds may be after an event of each type. Marks are frequent, and seldom change it. */
const MAX_AGE_AFTER = new Map<string, number>([
  ...['SourceRemoved', 'CommentErased', 'AccountErased', 'FeedsClosed'].map((type) => [type, 0] as const),
  ...RELEASING_TYPES.map((type) => [type, 10_000] as const),
]);

/**
 * Erases unused feeds when they are due, and resumes the polls of accounts that have room again. It acts on state and not
 * on events, so that a replay of the log repeats nothing. The leader of `FeedTiesModel` runs it.
 */
@Injectable()
export class StorageSweeper implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stopping = new AbortController();
  private running?: Promise<void>;
  /**
   * The unused feeds. The list may be outdated, which is harmless, since each feed is checked again before it is
   * closed.
   */
  private list: UnusedFeed[] = [];
  private listedAt = 0;
  private maxAgeMs = 0;
  private resumedAt = 0;

  constructor(
    private readonly unused: UnusedFeeds,
    private readonly ties: FeedTiesModel,
    private readonly projector: Projector,
    private readonly tail: LogTail,
    private readonly quotas: Quotas,
    private readonly commands: CommandBus,
  ) {}

  onApplicationBootstrap(): void {
    this.tail.listen(({ type }) => (this.maxAgeMs = Math.min(this.maxAgeMs, MAX_AGE_AFTER.get(type) ?? Infinity)));
    this.running = this.run(this.stopping.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    const startedAt = this.tail.position;
    for (await pause(TICK_MS, signal); !signal.aborted; await pause(TICK_MS, signal)) {
      const { leading, applied } = this.projector.progressOf(this.ties);
      if (!leading || applied.value < startedAt) continue;
      await this.sweep(ownCause(randomUUID())).catch((err: unknown) => {
        this.maxAgeMs = 0;
        logger[isOutage(err) ? 'debug' : 'error'](
          { err },
          'Sweeping up unused feeds and paused polls failed; trying again',
        );
      });
    }
  }

  private async sweep(cause: Cause): Promise<void> {
    if (!isRecent(this.resumedAt, RESUME_EVERY_MS)) {
      this.resumedAt = Date.now();
      await this.commands.execute(new ResumePolls());
    }
    if (!isRecent(this.listedAt, this.maxAgeMs)) {
      [this.listedAt, this.maxAgeMs] = [Date.now(), LIST_MAX_AGE_MS];
      await this.tail.catchUp();
      await this.unused.eraseClosed(cause);
      this.list = await this.unused.all();
    }
    const answers = await Promise.all(this.list.map((feed) => this.isDue(feed)));
    const due = this.list.filter((_, index) => answers[index]);
    if (due.length === 0) return;
    this.maxAgeMs = 0;
    await this.unused.close(cause, due, (feed) => this.isDue(feed));
    await this.unused.eraseClosed(cause);
  }

  private async isDue(feed: UnusedFeed): Promise<boolean> {
    return isExpired(feed, Date.now()) || (feed.leftBy !== null && !(await this.quotas.hasRoom(feed.leftBy)));
  }
}
