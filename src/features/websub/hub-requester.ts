import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { runsAlone, Settings } from '../../platform/config/settings.js';
import { HostPauses } from '../../platform/host-pauses/host-pauses.js';
import { LeaseQueue } from '../../platform/jobs/lease-queue.js';
import type { Release } from '../../platform/jobs/leased.js';
import { Outbound } from '../../platform/outbound/outbound.js';
import { FetchError } from '../../platform/outbound/requests/fetch-error.js';
import { logger } from '../../platform/telemetry/logger.js';
import { GetSubscribers } from '../feeds/polling/poll.queries.js';
import { Callbacks } from './callbacks.js';
import { type HubSubscription, LEASE_SECONDS, type Mode, nextStep, requested } from './hub-subscription.js';
import { HubSubscriptions } from './hub-subscriptions.js';

const SLOTS = 16;
const SLOTS_PER_HUB = 2;
const TIMEOUT_MS = 30_000;

/** Asks hubs to subscribe, renew and unsubscribe. A hub answers by calling back, which may reach any node. */
@Injectable()
export class HubRequester implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly queue: LeaseQueue<HubSubscription>;

  constructor(
    private readonly subscriptions: HubSubscriptions,
    private readonly callbacks: Callbacks,
    private readonly outbound: Outbound,
    private readonly pauses: HostPauses,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
  ) {
    this.queue = new LeaseQueue<HubSubscription>({
      rows: subscriptions.rows,
      scope: {},
      slots: SLOTS,
      alone: runsAlone(settings),
      slotsPerGroup: () => SLOTS_PER_HUB,
      work: (row, signal) => this.takeNextStep(row, signal),
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.settings.PUBLIC_URL && this.settings.ROLES.includes('worker')) await this.queue.start(() => true);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.queue.stop();
  }

  wake(): void {
    this.queue.wake();
  }

  private async takeNextStep(row: HubSubscription, signal: AbortSignal): Promise<Release<HubSubscription>> {
    const step = nextStep(row, Date.now());
    if (step === 'wait') return { dueAt: row.nextRequestAt };
    // A row's id covers `PUBLIC_URL`, so after a change of that, the hub has a callback which is no longer ours.
    if (step === 'delete' || row._id !== this.callbacks.idOf(row.feed, row.hub)) return 'delete';
    // An erased account leaves its feeds without a change that would end their subscriptions.
    if (step === 'subscribe' && (await this.queries.execute(new GetSubscribers(row.feed))).length === 0)
      return 'delete';
    const pausedUntil = await this.pauses.pausedUntil(row.group);
    if (pausedUntil > Date.now()) return { dueAt: pausedUntil };

    // A hub may verify before it answers, so the request is noted first.
    const progress = requested(row, step, Date.now());
    const { matchedCount } = await this.subscriptions.rows.updateOne(
      { _id: row._id, wanted: row.wanted },
      { $set: progress },
    );
    if (matchedCount > 0) await this.request(row, step, signal);
    return { dueAt: progress.nextRequestAt };
  }

  private async request({ _id, feed, group, hub }: HubSubscription, mode: Mode, signal: AbortSignal): Promise<void> {
    const form = new URLSearchParams({
      'hub.mode': mode,
      'hub.topic': hub.topic,
      'hub.callback': this.callbacks.urlOf(_id),
      ...(mode === 'subscribe' && {
        'hub.secret': this.callbacks.secretOf(_id),
        'hub.lease_seconds': String(LEASE_SECONDS),
      }),
    });
    const report = (reason: string): void =>
      logger.info({ feed, hub: group, mode, reason }, 'A request to a WebSub hub failed');
    try {
      const { status, headers } = await this.outbound.request({
        url: hub.url,
        method: 'POST',
        headers: { 'content-type': 'application/x-www-form-urlencoded; charset=utf-8' },
        body: form.toString(),
        maxBytes: 0,
        wantsBody: () => false,
        timeoutMs: TIMEOUT_MS,
        signal,
      });
      if (status === 429) await this.pauses.pause(group, headers);
      if (status >= 300) report(`The hub answered ${status}.`);
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      report(error.message);
    }
  }
}
