// What a hub sends to a subscription's callback.
import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { Settings } from '../../platform/config/settings.js';
import { StreamErased } from '../../platform/event-log/event-log.js';
import type { Cause } from '../../platform/event-log/event.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Gone, NotFound, Unprocessable } from '../../platform/primitives/problems.js';
import { logger } from '../../platform/telemetry/logger.js';
import { hubDeliveries } from '../../platform/telemetry/metrics.js';
import { OverQuota } from '../accounts/account/storage.contract.js';
import { RelyOnHub } from '../feeds/polling/hubs/hub.commands.js';
import { IngestDocument } from '../feeds/polling/ingest.commands.js';
import { RequestPolls } from '../feeds/polling/poll.commands.js';
import { GetSubscribers } from '../feeds/polling/poll.queries.js';
import { GetFeedState } from '../feeds/registry/feed-state.queries.js';
import { Callbacks } from './callbacks.js';
import { denied, type HubSubscription, LEASE_SECONDS, verified } from './hub-subscription.js';
import { HubSubscriptions } from './hub-subscriptions.js';
import type { Verification } from './websub.contract.js';

const DELIVERIES: RateLimit = { what: 'deliveries for one feed', perMinute: 120 };
const PROMPTED_POLLS: RateLimit = { what: 'deliveries that need a poll of the feed', perMinute: 2 };

/** Throws `NotFound` unless the hub verifies a request of ours that is pending, or denies a subscription that we want. */
export class AnswerHub extends Command<void> {
  constructor(
    readonly key: string,
    readonly verification: Verification,
  ) {
    super();
  }
}

@CommandHandler(AnswerHub)
export class AnswerHubHandler implements ICommandHandler<AnswerHub> {
  constructor(
    private readonly subscriptions: HubSubscriptions,
    private readonly callbacks: Callbacks,
    private readonly commands: CommandBus,
    private readonly settings: Settings,
  ) {}

  async execute({ key, verification }: AnswerHub): Promise<void> {
    const _id = this.callbacks.idIn(key);
    if (!_id || !(await this.apply({ _id, 'hub.topic': verification['hub.topic'] }, verification)))
      throw new NotFound('Feedlog has made no such request.');
  }

  private async apply(filter: Record<string, string>, verification: Verification): Promise<boolean> {
    const { 'hub.mode': mode, 'hub.lease_seconds': leaseSeconds } = verification;
    if (mode === 'unsubscribe')
      return (await this.subscriptions.rows.deleteOne({ ...filter, pending: mode })).deletedCount > 0;
    const now = Date.now();
    const progress =
      mode === 'denied'
        ? denied(now)
        : verified(leaseSeconds || LEASE_SECONDS, (this.settings.REFRESH_COOLDOWN_SECONDS * 1000) / 2, now);
    const pending = mode === 'subscribe' && { pending: mode };
    const before = await this.subscriptions.update({ ...filter, wanted: true, ...pending }, progress);
    if (before?.hub.isTrusted)
      await this.commands.execute(new RelyOnHub(before.feed, progress.expiresAt, before.expiresAt > now));
    if (before && mode === 'denied')
      logger.info({ feed: before.feed, hub: before.group }, 'A WebSub hub denied a subscription');
    return before !== null;
  }
}

export interface Delivery {
  body: Buffer;
  contentType: string | undefined;
  signature: string | undefined;
}

/** Stores a delivery's entries. Throws `Gone` if the subscription has ended, and ignores a delivery with a wrong signature. */
export class ReceiveDelivery extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly key: string,
    readonly delivery: Delivery,
  ) {
    super();
  }
}

@CommandHandler(ReceiveDelivery)
export class ReceiveDeliveryHandler implements ICommandHandler<ReceiveDelivery> {
  constructor(
    private readonly subscriptions: HubSubscriptions,
    private readonly callbacks: Callbacks,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
  ) {}

  async execute(command: ReceiveDelivery): Promise<void> {
    hubDeliveries.inc({ outcome: await this.receive(command) });
  }

  private async receive({ cause, key, delivery }: ReceiveDelivery): Promise<'stored' | 'polled' | 'ignored'> {
    const id = this.callbacks.idIn(key);
    if (!id) throw new NotFound('This is no callback of a subscription.');
    if (!this.callbacks.isFromHub(id, delivery.body, delivery.signature)) return 'ignored';
    await this.limits.take(DELIVERIES, id);
    const subscription = await this.subscriptions.rows.findOne({ _id: id, wanted: true }).lean();
    const users = subscription ? await this.queries.execute(new GetSubscribers(subscription.feed)) : [];
    if (!subscription || users.length === 0) throw subscriptionEnded();
    if (subscription.hub.isTrusted && (await this.store(cause, subscription, delivery, users))) return 'stored';
    await this.limits.take(PROMPTED_POLLS, id);
    await this.commands.execute(new RequestPolls([subscription.feed], true));
    return 'polled';
  }

  /** False if the delivery holds no feed, as when a hub only says that there is something new. */
  private async store(
    cause: Cause,
    { feed, expiresAt, hub }: HubSubscription,
    { body, contentType }: Delivery,
    users: string[],
  ): Promise<boolean> {
    try {
      // Relative links must resolve as they do in a poll, so the topic's address is not used.
      const url = hub.base ?? (await this.queries.execute(new GetFeedState(feed))).start.url;
      const document = { body, url, headers: { 'content-type': contentType } };
      await this.commands.execute(new IngestDocument(cause, feed, document, 'partial', { users }));
      await this.commands.execute(new RelyOnHub(feed, expiresAt));
      return true;
    } catch (error) {
      // A poll waits until a subscriber has room again, and then gets these entries.
      if (error instanceof Unprocessable || error instanceof OverQuota) return false;
      throw error instanceof StreamErased ? subscriptionEnded() : error;
    }
  }
}

function subscriptionEnded(): Gone {
  return new Gone('This subscription has ended.');
}
