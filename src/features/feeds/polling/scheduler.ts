import { randomUUID } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { logger } from '../../../platform/telemetry/logger.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import { runsAlone, Settings } from '../../../platform/config/settings.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { type Cause, ownCause } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { LeaseQueue } from '../../../platform/jobs/lease-queue.js';
import { NEVER, type Release } from '../../../platform/jobs/leased.js';
import { CONNECTIONS_PER_HOST } from '../../../platform/outbound/outbound.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import type { PendingSource, PollResult } from '../feed/feed.contract.js';
import { feedStream } from '../feed/feed.events.js';
import { feedAggregate, subscriptionStartOf } from '../feed/feed.js';
import { FETCH_TIMEOUT_MS, pausedReason } from './feed-fetcher.js';
import { HubTracker } from './hubs/hub-tracker.js';
import { PollRows } from './schedule/poll-rows.js';
import { dueTime, newRow, plannedTime, type PollRow } from './schedule/poll-state.js';
import { type Poll, type PollOutcome, Poller } from './poller.js';
import { StartSources } from './start-sources.commands.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';

const SLOTS = 128;

type Answer = PollResult & { error: string | null; addressLost?: boolean };

/** Polls feeds as they fall due, or at once when asked. A feed's lease makes sure that one process fetches it at a time. */
@Injectable()
export class Scheduler implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly queue: LeaseQueue<PollRow>;
  private readonly cooldownMs: number;

  constructor(
    private readonly rows: PollRows,
    private readonly poller: Poller,
    private readonly projector: Projector,
    private readonly settings: Settings,
    private readonly tail: LogTail,
    private readonly aggregates: Aggregates,
    private readonly commands: CommandBus,
    private readonly hubs: HubTracker,
  ) {
    this.cooldownMs = settings.REFRESH_COOLDOWN_SECONDS * 1000;
    this.queue = new LeaseQueue<PollRow>({
      rows: rows.rows,
      scope: {},
      slots: SLOTS,
      batch: SLOTS / 4,
      alone: runsAlone(settings),
      // One connection stays free for a user who is waiting.
      slotsPerGroup: () => CONNECTIONS_PER_HOST - 1,
      work: (row, signal) => this.pollIfDue(row, signal),
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.settings.ROLES.includes('worker')) return;
    await this.rows.retryGoneFeeds();
    await this.rows.dropFutureTimes();
    // While the sagas replay old subscriptions, the rows name feeds that nobody reads any more.
    const startedAt = this.tail.position;
    await this.queue.start(() =>
      this.projector.all.every(
        ({ consumer, applied, checkpoint }) =>
          consumer.role !== 'saga' || applied.value >= startedAt || checkpoint?.live.stuck,
      ),
    );
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.queue.stop();
  }

  wake(): void {
    this.queue.wake();
  }

  /** Has the workers poll these feeds soon. */
  async request(feeds: number[], despiteCooldown: boolean): Promise<void> {
    await this.rows.request(feeds, despiteCooldown ? this.cooldownMs : 0);
    this.wake();
  }

  /**
   * Makes no request during the publisher's pause, within the cooldown, or when another poll began since this call.
   * A subscriber has no cooldown, since a success from before they asked does not show that the feed is open to them.
   */
  async pollNow(
    cause: Cause,
    feed: number,
    url: string,
    { pending, ...options }: Pick<Poll, 'first' | 'forSubscriber'> & { pending?: PendingSource },
  ): Promise<Answer> {
    const askedAt = Date.now();
    await this.rows.dropFutureTimes();
    return this.queue.runNow<Answer>(newRow(feed, url), 2 * FETCH_TIMEOUT_MS, async (row, signal) => {
      const { fetchedAt, confirmedAt, error } = row.state;
      const pausedUntil = await this.rows.pausedUntil(row);
      const paused = pausedUntil > Date.now();
      const recent = options.forSubscriber
        ? confirmedAt > askedAt && confirmedAt <= Date.now()
        : fetchedAt + this.cooldownMs > askedAt;
      if (!options.first && (paused || recent)) {
        const reason = error ?? (paused ? pausedReason(pausedUntil) : null);
        return [
          { dueAt: dueTime(row, this.cooldownMs) },
          { outcome: reason ? 'failed' : 'unchanged', discovered: 0, error: reason },
        ];
      }
      const polled = await this.poll(row, { ...options, cause, signal }, pending);
      const { outcome, discovered, state, addressLost } = polled;
      return [release(row, polled), { outcome, discovered, error: state.error, addressLost }];
    });
  }

  private async pollIfDue(row: PollRow, signal: AbortSignal): Promise<Release<PollRow>> {
    if (row.state.fetchedAt > Date.now() + CLOCK_SKEW_MS) {
      await this.rows.dropFutureTimes();
      return { dueAt: 0 };
    }
    const dueAt = Math.max(dueTime(row, this.cooldownMs), await this.rows.pausedUntil(row));
    if (dueAt > Date.now()) return { dueAt };
    try {
      return release(row, await this.poll(row, { cause: ownCause(randomUUID()), signal, background: true }));
    } catch (error) {
      if (error instanceof StreamErased) return 'delete';
      if (error instanceof OverQuota) return { dueAt: NEVER, set: { overQuota: true } };
      throw error;
    }
  }

  /** Polls, and starts the sources that were pending before the poll began. */
  private async poll(
    row: PollRow,
    poll: Omit<Poll, 'feed' | 'state' | 'users'>,
    asker?: PendingSource,
  ): Promise<PollOutcome> {
    const feed = row._id;
    const pending = [...(row.pending ?? []), ...(asker ? [asker] : [])];
    const state = { ...row.state, triedFor: pending.map(({ source }) => source) };
    const users = poll.cause.actor ? [poll.cause.actor, ...row.watchers] : row.watchers;
    await this.commands.execute(new RequireRoom(users));
    const polled = await this.poller.poll({ forSubscriber: pending.length > 0, ...poll, feed, state, users });
    await this.hubs.afterPoll(row, polled.state.hub, polled.discovered);
    if (pending.length === 0 || (polled.outcome === 'failed' && !polled.addressLost)) return polled;
    const start = polled.addressLost
      ? null
      : await this.aggregates.read(feedAggregate, feedStream(feed), subscriptionStartOf);
    const command = new StartSources({ ...poll.cause, actor: null }, feed, pending, start);
    await this.commands.execute(command).catch((error: unknown) => {
      // An outage has the poll made again soon. After any other error the sources wait for the next planned poll.
      if (isOutage(error)) throw error;
      logger.error({ err: error, feed }, 'Pending sources could not be started');
    });
    return polled;
  }
}

function release(row: PollRow, { state, host }: PollOutcome): Release<PollRow> {
  return { dueAt: plannedTime({ ...row, state }), set: { state, group: host } };
}
