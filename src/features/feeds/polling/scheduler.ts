import { randomUUID } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { runsAlone, Settings } from '../../../platform/config/settings.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { type Cause, ownCause } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { LeaseQueue } from '../../../platform/jobs/lease-queue.js';
import type { Release } from '../../../platform/jobs/leased.js';
import { CONNECTIONS_PER_HOST } from '../../../platform/outbound/outbound.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import type { PollResult } from '../feed/feed.contract.js';
import { FETCH_TIMEOUT_MS } from './feed-fetcher.js';
import { newRow, PollRows } from './poll-rows.js';
import { dueTime, type PollRow } from './poll-state.js';
import { type FirstFetch, type Polled, Poller } from './poller.js';

const SLOTS = 128;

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
  ) {
    this.cooldownMs = settings.REFRESH_COOLDOWN_SECONDS * 1000;
    this.queue = new LeaseQueue<PollRow>({
      rows: rows.rows,
      scope: {},
      slots: SLOTS,
      alone: runsAlone(settings),
      // One connection stays free for a user who is waiting.
      slotsPerGroup: () => CONNECTIONS_PER_HOST - 1,
      work: (row, signal) => this.pollIfDue(row, signal),
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.settings.ROLES.includes('worker')) return;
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

  /** Makes no request within the cooldown or the publisher's pause, or when another poll began since this call. */
  pollNow(cause: Cause, feed: number, url: string, first?: FirstFetch): Promise<PollResult & { error: string | null }> {
    const askedAt = Date.now();
    return this.queue.runNow(newRow(feed, url), 2 * FETCH_TIMEOUT_MS, async (row, signal) => {
      const { fetchedAt, error } = row.state;
      const pausedUntil = await this.rows.pausedUntil(row);
      const paused = pausedUntil > Date.now();
      if (!first && (paused || fetchedAt + this.cooldownMs > askedAt)) {
        const reason = error ?? (paused ? pausedReason(pausedUntil) : null);
        return [
          { dueAt: dueTime(row, this.cooldownMs) },
          { outcome: reason ? 'failed' : 'unchanged', discovered: 0, error: reason },
        ];
      }
      const polled = await this.poller.poll({ feed, state: row.state, cause, signal, first });
      return [release(polled), { outcome: polled.outcome, discovered: polled.discovered, error: polled.state.error }];
    });
  }

  private async pollIfDue(row: PollRow, signal: AbortSignal): Promise<Release<PollRow>> {
    const dueAt = Math.max(dueTime(row, this.cooldownMs), await this.rows.pausedUntil(row));
    if (dueAt > Date.now()) return { dueAt };
    try {
      const { _id: feed, state } = row;
      return release(await this.poller.poll({ feed, state, cause: ownCause(randomUUID()), signal, background: true }));
    } catch (error) {
      if (error instanceof StreamErased) return 'delete';
      throw error;
    }
  }
}

function release({ state, host }: Polled): Release<PollRow> {
  return { dueAt: state.plannedAt, set: { state, group: host } };
}

export function pausedReason(until: number): string {
  return `The publisher asked for no requests until ${new Date(until).toISOString()}.`;
}
