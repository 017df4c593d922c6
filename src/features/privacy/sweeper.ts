import { randomUUID } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { mongo } from 'mongoose';
import { EraseUnclaimedAccount } from '../accounts/sign-up/sign-up.commands.js';
import { accountStream } from '../accounts/account/account.events.js';
import { EraseUnpostedText } from '../comments/comment.commands.js';
import { logger } from '../../platform/telemetry/logger.js';
import { EventLog, type Position } from '../../platform/event-log/event-log.js';
import { type Cause, ownCause } from '../../platform/event-log/event.js';
import { LogTail } from '../../platform/event-log/log-tail.js';
import { WakeSignal, pause } from '../../platform/concurrency/wake-signal.js';
import { isOutage } from '../../platform/mongo/mongo.js';
import { Projector } from '../../platform/projections/runner/projector.js';
import { RELEASING_TYPES } from '../reading/reader/reader.events.js';
import { EraseFeeds } from '../feeds/registry/closing.commands.js';
import { SelectUsedFeeds } from '../reading/export/reader-data.queries.js';
import { Eraser } from './eraser.js';
import { StreamOwnershipModel } from './stream-ownership.projection.js';
import { ErasureCleanup } from './erasure-cleanup.js';

const SWEEP_EVERY_MS = 10_000;
const MIN_GAP_MS = 1000;
/** Far longer than any command takes between its first append and its last. */
const COMMIT_WITHIN_MS = 10 * 60_000;
/** For this long after an erasure, work that was already running may still write to MongoDB. */
const SETTLE_MS = 60_000;

/** The events by which a user may stop using a feed. */
const RELEASES = new Set(['SourceRemoved', ...RELEASING_TYPES]);
/** The events that start a sweep at once. */
const TRIGGERS = new Set(['AccountErased', 'FeedErased', ...RELEASES]);

/**
 * Erases what a crash or a race left behind, and private feeds that are no longer used. It acts on the state in
 * `StreamOwnershipModel` and not on events, so that a replay of the log repeats nothing. That model's leader runs it.
 */
@Injectable()
export class Sweeper implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly wakeSignal = new WakeSignal();
  private readonly stopping = new AbortController();
  private running?: Promise<void>;
  /**
   * A command that had not committed by this position has crashed. This is known only when one process uses the log.
   */
  private readonly crashedBefore: Position;
  /** How far sweeps have looked, in which generations of the read models. */
  private swept = { position: 0, generations: '' };
  /** By user: the position of their latest event among `RELEASES`, until a sweep has passed it. */
  private readonly releases = new Map<string, Position>();

  constructor(
    private readonly ownerships: StreamOwnershipModel,
    private readonly eraser: Eraser,
    private readonly cleanup: ErasureCleanup,
    private readonly projector: Projector,
    private readonly tail: LogTail,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    log: EventLog,
  ) {
    this.crashedBefore = log.shared ? 0 : tail.position;
  }

  onApplicationBootstrap(): void {
    this.tail.listen(({ type, data, position, unreadable }) => {
      if (RELEASES.has(type) && !unreadable) this.releases.set((data as { user: string }).user, position);
      if (TRIGGERS.has(type)) this.wakeSignal.wake();
    });
    this.running = this.run(this.stopping.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    for (await pause(MIN_GAP_MS, signal); !signal.aborted; await pause(MIN_GAP_MS, signal)) {
      if (!this.projector.progressOf(this.ownerships).leading) continue;
      await this.sweep(ownCause(randomUUID())).catch((err: unknown) =>
        logger[isOutage(err) ? 'debug' : 'error']({ err }, 'Sweeping up erased data failed; trying again'),
      );
      await this.wakeSignal.wait(SWEEP_EVERY_MS - MIN_GAP_MS, signal);
    }
  }

  private async sweep(cause: Cause): Promise<void> {
    await this.tail.catchUp();
    const generations = this.projector.all.map(({ generation }) => generation).join();
    const sinceLastSweep = { $gt: generations === this.swept.generations ? this.swept.position : 0 };
    const { position } = this.tail;

    await this.finishAccounts(cause, sinceLastSweep);
    await this.eraseAbandoned(cause, sinceLastSweep);
    for (const [user, released] of this.releases) if (released <= position) this.releases.delete(user);
    const erased = await this.ownerships.where({
      state: 'erased',
      $or: [{ position: sinceLastSweep }, { since: within(SETTLE_MS) }],
    });
    if (erased.length === 0 || (await this.cleanup.remove(erased))) this.swept = { position, generations };
  }

  /** Erases accounts whose erasure was interrupted, or for which a late request has since created a stream. */
  private async finishAccounts(cause: Cause, position: mongo.Document): Promise<void> {
    const model = await this.ownerships.model();
    const active = await model.distinct('user', { state: { $in: ['uncommitted', 'held', 'kept'] }, position });
    const accounts = { $in: active.filter((user) => user !== null).map(accountStream) };
    for (const { user } of await this.ownerships.where({
      $or: [{ state: 'closed' }, { _id: accounts, state: 'erased' }],
    })) {
      if (user) await this.eraser.account(cause, user);
    }
  }

  private async eraseAbandoned(cause: Cause, sinceLastSweep: mongo.Document): Promise<void> {
    const abandoned = await this.ownerships.where({
      $or: [
        { state: 'kept', position: sinceLastSweep },
        { state: 'kept', user: { $in: [...this.releases.keys()] } },
        { state: 'uncommitted', position: { $lte: this.crashedBefore } },
        { state: 'uncommitted', since: { $not: within(COMMIT_WITHIN_MS) } },
      ],
    });
    const feeds = [];
    for (const ownership of abandoned) {
      const { _id, user } = ownership;
      if (!user) continue;
      if (ownership.kind === 'feed') feeds.push({ user, feed: ownership.feed });
      if (ownership.kind === 'comment')
        await this.commands.execute(new EraseUnpostedText(cause, user, ownership.entry, _id));
      if (ownership.kind === 'account' && ownership.claim)
        await this.commands.execute(new EraseUnclaimedAccount(cause, user, ownership.claim));
    }
    const used = new Set((await this.queries.execute(new SelectUsedFeeds(feeds))).map(({ feed }) => feed));
    await this.commands.execute(
      new EraseFeeds(
        cause,
        feeds.flatMap(({ feed }) => (used.has(feed) ? [] : feed)),
      ),
    );
  }
}

/** Matches times within `ms` of now. One far in the future came from a clock that was wrong, and counts as old. */
function within(ms: number): { $gt: number; $lt: number } {
  return { $gt: Date.now() - ms, $lt: Date.now() + ms };
}
