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
import { ListUnusedFeeds } from '../reading/export/reader-data.queries.js';
import { Eraser } from './eraser.js';
import { type StreamOwnership, StreamOwnershipModel } from './stream-ownership.projection.js';
import { ErasureCleanup } from './erasure-cleanup.js';

const SWEEP_EVERY_MS = 10_000;
const REST_MS = 1000;
/** Far longer than any command takes between its first append and its last. */
const COMMIT_WITHIN_MS = 10 * 60_000;
/** How long after an erasure work that was under way may still write to MongoDB. */
const SETTLE_MS = 60_000;

/** The events after which a sweep is worth making at once. */
const PROMPTS = new Set(['AccountErased', 'FeedErased', 'SourceRemoved', ...RELEASING_TYPES]);

/**
 * Erases what a crash or a race left behind, and private feeds that are no longer used. It goes by the state of the
 * holdings and not by events, so that a replay of the log repeats nothing. The process that leads the holdings runs it.
 */
@Injectable()
export class Sweeper implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly wakeSignal = new WakeSignal();
  private readonly stopping = new AbortController();
  private running?: Promise<void>;
  /** A command that had not committed by this position has crashed. Only a log with one process can tell. */
  private readonly crashedBefore: Position;
  /** How far sweeps have looked, in which generations of the read models. */
  private swept = { position: 0, generations: '' };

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
    this.tail.listen(({ type }) => {
      if (PROMPTS.has(type)) this.wakeSignal.wake();
    });
    this.running = this.run(this.stopping.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    for (await pause(REST_MS, signal); !signal.aborted; await pause(REST_MS, signal)) {
      if (!this.projector.progressOf(this.ownerships).leading) continue;
      await this.sweep(ownCause(randomUUID())).catch((err: unknown) =>
        logger[isOutage(err) ? 'debug' : 'error']({ err }, 'Sweeping up erased data failed; trying again'),
      );
      await this.wakeSignal.wait(SWEEP_EVERY_MS - REST_MS, signal);
    }
  }

  private async sweep(cause: Cause): Promise<void> {
    await this.tail.catchUp();
    const generations = this.projector.all.map(({ generation }) => generation).join();
    const fresh = { $gt: generations === this.swept.generations ? this.swept.position : 0 };
    const { position } = this.tail;

    await this.finishAccounts(cause, fresh);
    await this.eraseAbandoned(cause);
    const erased = await this.find({
      state: 'erased',
      $or: [{ position: fresh }, { since: { $gt: Date.now() - SETTLE_MS } }],
    });
    if (erased.length === 0 || (await this.cleanup.remove(erased))) this.swept = { position, generations };
  }

  /** Those whose erasure was cut short, and those for which a request that was under way has since begun a stream. */
  private async finishAccounts(cause: Cause, position: mongo.Document): Promise<void> {
    const { collection } = await this.ownerships.model();
    const active = await collection.distinct('user', { state: { $in: ['uncommitted', 'held', 'kept'] }, position });
    const accounts = { $in: (active as string[]).map(accountStream) };
    for (const { user } of await this.find({ $or: [{ state: 'closed' }, { _id: accounts, state: 'erased' }] })) {
      if (user) await this.eraser.account(cause, user);
    }
  }

  private async eraseAbandoned(cause: Cause): Promise<void> {
    const abandoned = await this.find({
      $or: [
        { state: 'kept' },
        { state: 'uncommitted', position: { $lte: this.crashedBefore } },
        { state: 'uncommitted', since: { $lt: Date.now() - COMMIT_WITHIN_MS } },
      ],
    });
    const feeds = [];
    for (const ownership of abandoned) {
      const { _id, user } = ownership;
      if (!user) continue;
      if (ownership.kind === 'feed') feeds.push({ user, feed: ownership.feed });
      if (ownership.kind === 'comment') await this.commands.execute(new EraseUnpostedText(cause, ownership.entry, _id));
      if (ownership.kind === 'account' && ownership.claim)
        await this.commands.execute(new EraseUnclaimedAccount(cause, user, ownership.claim));
    }
    if (feeds.length > 0) await this.eraser.feeds(cause, await this.queries.execute(new ListUnusedFeeds(feeds)));
  }

  private async find(filter: mongo.Document): Promise<StreamOwnership[]> {
    return (await this.ownerships.model()).collection.find<StreamOwnership>(filter).toArray();
  }
}
