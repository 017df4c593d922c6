import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { type FormerNames, noteRename } from '../../../platform/primitives/former-names.js';
import { feedsOf, isSourceStart, SUBSCRIPTION_TYPES, type SubscriptionEvent } from '../reader/reader.events.js';
import { evolveSubscription, sizeOfSubscription, type Subscription } from '../reader/subscription.js';
import { UserReadModel, type UserDoc } from './user-read-model.js';

export interface SubscriptionDoc extends Subscription, UserDoc {
  /** Where in the log the source was added, or started if it was pending. */
  addedAt: Position;
  /** When, in milliseconds. */
  addedTime: number;
  /** Earlier values of `ownName`. */
  formerNames: FormerNames;
}

/** The name that a source has whatever its feed is called, if any. */
export function ownName({ name, pendingUrl }: Subscription): string | null {
  return name ?? pendingUrl ?? null;
}

/** What each user sees of each feed and has marked there: the model behind unread counts and entry lists. */
@Injectable()
export class SubscriptionsModel extends UserReadModel<SubscriptionDoc, SubscriptionEvent> {
  readonly name = 'subscriptions';
  override readonly version = 3;
  override readonly oldestReadableVersion = 3;
  readonly types = [...SUBSCRIPTION_TYPES, 'AccountErased'] as const;
  protected readonly cacheBytes = 64 * 1024 * 1024;
  protected readonly schema = new Schema<SubscriptionDoc>({
    _id: String,
    user: { type: String, index: true },
    feed: Number,
    source: String,
    name: String,
    category: Number,
    processing: [String],
    fetchRevision: Number,
    pendingUrl: String,
    addedAt: Number,
    addedTime: Number,
    saved: Boolean,
    visible: [[Number]],
    formerNames: Object,
    sets: Object,
  });

  protected numbersOf(event: SubscriptionEvent): number[] {
    return feedsOf(event);
  }

  protected evolveOwn(
    doc: SubscriptionDoc | undefined,
    event: Recorded<SubscriptionEvent>,
    feed: number,
  ): Omit<SubscriptionDoc, keyof UserDoc> | undefined {
    const subscription = evolveSubscription(doc, event, feed);
    const { addedAt, addedTime } =
      doc && !isSourceStart(event) ? doc : { addedAt: event.position, addedTime: Date.parse(event.at) };
    if (!subscription) return undefined;
    const formerNames = doc ? noteRename(doc.formerNames, ownName(doc), ownName(subscription), event.position) : [];
    return Object.assign(subscription, { addedAt, addedTime, formerNames });
  }

  protected sizeOf(doc: SubscriptionDoc): number {
    return sizeOfSubscription(doc);
  }
}
