import { Injectable } from '@nestjs/common';
import { Settings } from '../../platform/config/settings.js';
import { leasedSchema, UNHELD, woken } from '../../platform/jobs/leased.js';
import { batchedBulkWrite, Mongo } from '../../platform/mongo/mongo.js';
import type { Hub } from '../feeds/feed/feed.contract.js';
import { Callbacks } from './callbacks.js';
import type { HubSubscription, Progress } from './hub-subscription.js';

const schema = leasedSchema<HubSubscription>({
  _id: String,
  feed: { type: Number, index: true },
  hub: Object,
  wanted: Boolean,
  pending: String,
  attempts: Number,
  nextRequestAt: Number,
  expiresAt: Number,
});

/** The rows in MongoDB. A change here also makes its row due, and `HubRequester` then takes the next step. */
@Injectable()
export class HubSubscriptions {
  readonly rows;
  private readonly write;

  constructor(
    mongo: Mongo,
    private readonly callbacks: Callbacks,
    private readonly settings: Settings,
  ) {
    this.rows = mongo.model('hub-subscriptions', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  /** Makes `hub` the only one that the feed wants. A subscription that is already wanted is left as it is. */
  async want(feed: number, hub: Hub | null): Promise<void> {
    const _id = hub ? this.callbacks.idOf(feed, hub) : '';
    const { $min, $set } = woken(Date.now());
    // A change waits for the cooldown, or a user who pauses and resumes a source could cause a request each time.
    const nextRequestAt = Date.now() + this.settings.REFRESH_COOLDOWN_SECONDS * 1000;
    const restart = { ...$set, pending: null, attempts: 0, nextRequestAt };
    const others = { feed, _id: { $ne: _id }, wanted: true };
    const ending = { updateMany: { filter: others, update: { $min, $set: { ...restart, wanted: false } } } };
    if (!hub) return void (await this.write(ending));
    const group = new URL(hub.url).host;
    const fresh = { ...restart, ...$min, ...UNHELD, feed, group, wanted: true, nextRequestAt: 0, expiresAt: 0 };
    await this.write(
      ending,
      {
        updateOne: {
          filter: { _id, wanted: false },
          update: { $min, $set: { ...restart, wanted: true, expiresAt: 0 } },
        },
      },
      { updateOne: { filter: { _id }, update: { $set: { hub }, $setOnInsert: fresh }, upsert: true } },
    );
  }

  /** Gives the row as it was, or null if none matched. */
  update(filter: Record<string, unknown>, progress: Progress): Promise<HubSubscription | null> {
    const { $min, $set } = woken(Date.now());
    return this.rows.findOneAndUpdate(filter, { $min, $set: { ...$set, ...progress } }).lean();
  }
}
