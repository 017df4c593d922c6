import { Injectable } from '@nestjs/common';
import { leasedSchema, NEVER, woken } from '../../../../platform/jobs/leased.js';
import { HostPauses } from '../../../../platform/host-pauses/host-pauses.js';
import { batchedBulkWrite, Mongo } from '../../../../platform/mongo/mongo.js';
import { CLOCK_SKEW_MS } from '../../../../platform/primitives/clock-skew.js';
import type { FailingPoll, PollTimes } from '../../feed/feed.contract.js';
import { plannedFor, plannedTime, type PollRow } from './poll-state.js';
import { type SubscriberChange, subscriberWrites } from './subscriber-writes.js';

const FAILING = { 'state.error': { $type: 'string' }, 'watchers.0': { $exists: true } } as const;

const schema = leasedSchema<PollRow>({
  _id: Number,
  watchers: [String],
  intervals: Object,
  pending: Array,
  requestedAt: Number,
  pausedUntil: Number,
  pushedUntil: Number,
  overQuota: Boolean,
  state: Object,
})
  .index({ 'state.fetchedAt': 1 })
  .index({ overQuota: 1 }, { partialFilterExpression: { overQuota: true } });

/** The mutable row that each polled feed has in MongoDB. When a row falls due, `dueTime` decides whether it is polled. */
@Injectable()
export class PollRows {
  readonly rows;
  private readonly write;

  constructor(
    mongo: Mongo,
    private readonly pauses: HostPauses,
  ) {
    this.rows = mongo.model('polls', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  async updateSubscribers(changes: SubscriberChange[]): Promise<void> {
    await this.write(...subscriberWrites(changes));
  }

  async forget(users: string[], feeds: number[]): Promise<void> {
    const watchers = { $in: users };
    const $unset = Object.fromEntries(users.map((user) => [`intervals.${user}`, true]));
    await this.write(
      { updateMany: { filter: { watchers }, update: { $pull: { watchers, pending: { user: watchers } }, $unset } } },
      { deleteMany: { filter: { _id: { $in: feeds } } } },
    );
  }

  /** The request counts as made `aheadMs` from now, which can take it past the cooldown. */
  async request(feeds: number[], aheadMs: number): Promise<void> {
    const now = Date.now();
    await this.rows.updateMany({ _id: { $in: feeds } }, { $max: { requestedAt: now + aheadMs }, ...woken(now) });
  }

  async forgetValidators(_id: number): Promise<void> {
    await this.rows.updateOne({ _id }, { $set: { 'state.etag': null, 'state.lastModified': null } });
  }

  /** Drops the times of each row whose last poll lies in the future, because the clock ran ahead, and makes it due. */
  async dropFutureTimes(): Promise<void> {
    const times = [
      'fetchedAt',
      'plannedAt',
      'earliestAt',
      'fullFetchAt',
      'changedAt',
      'oldAddressTriedAt',
      'confirmedAt',
    ];
    const fields = ['dueAt', 'requestedAt', 'pausedUntil', ...times.map((time) => `state.${time}`)];
    await this.rows.updateMany(
      { 'state.fetchedAt': { $gt: Date.now() + CLOCK_SKEW_MS } },
      { $set: Object.fromEntries(fields.map((field) => [field, 0])) },
    );
  }

  /** A gone feed whose registered address was never tried may have moved to the gone address, so it gets one more poll. */
  async retryGoneFeeds(): Promise<void> {
    await this.rows.updateMany(
      { 'state.plannedAt': NEVER, 'state.oldAddressTriedAt': { $exists: false } },
      { $set: { 'state.plannedAt': 0, 'state.earliestAt': 0, dueAt: 0 } },
    );
  }

  /** The subscribers of the feeds that wait for room. */
  waitingForRoom(): Promise<string[]> {
    return this.rows.distinct('watchers', { overQuota: true });
  }

  async resume(users: string[]): Promise<void> {
    const { $min, $set } = woken(Date.now());
    await this.rows.updateMany(
      { overQuota: true, watchers: { $in: users } },
      { $min, $set: { ...$set, overQuota: false } },
    );
  }

  subscribers(feeds: number[]): Promise<Pick<PollRow, '_id' | 'watchers'>[]> {
    return this.rows.find({ _id: { $in: feeds } }, { watchers: 1 }).lean();
  }

  async pauseFeed(_id: number, until: number): Promise<void> {
    await this.rows.updateOne({ _id }, { $max: { pausedUntil: until } });
  }

  /** When the later of the feed's own pause and its host's ends. */
  async pausedUntil({ group, pausedUntil }: Pick<PollRow, 'group' | 'pausedUntil'>): Promise<number> {
    return Math.max(pausedUntil, await this.pauses.pausedUntil(group));
  }

  /** `nextFetchAt` goes by one subscriber's `pollMinutes` for each feed, so it says nothing of the others'. */
  async times(intervals: Map<number, number | null | undefined>): Promise<Map<number, PollTimes>> {
    const rows = await this.rows.find({ _id: { $in: [...intervals.keys()] } }, { watchers: 0, intervals: 0 }).lean();
    return new Map(
      await Promise.all(
        rows.map(
          async (row) =>
            [
              row._id,
              timesOf(row, Math.max(plannedFor(intervals.get(row._id), row), await this.pausedUntil(row))),
            ] as const,
        ),
      ),
    );
  }

  countFailing(): Promise<number> {
    return this.rows.countDocuments(FAILING);
  }

  /** The feeds after number `after` that someone subscribes to and whose latest poll failed. */
  async failing(after: number, limit: number): Promise<FailingPoll[]> {
    const rows = await this.rows
      .find({ ...FAILING, _id: { $gt: after } })
      .sort({ _id: 1 })
      .limit(limit)
      .lean();
    return Promise.all(
      rows.map(async (row) => ({
        id: row._id,
        subscribers: row.watchers.length,
        failures: row.state.failures,
        ...timesOf(row, Math.max(plannedTime(row), await this.pausedUntil(row))),
      })),
    );
  }
}

function timesOf({ state }: Pick<PollRow, 'state'>, nextAt: number): PollTimes {
  const iso = (time: number): string | null => (time > 0 && time < NEVER ? new Date(time).toISOString() : null);
  return {
    lastFetchedAt: iso(state.fetchedAt),
    nextFetchAt: iso(nextAt),
    error: state.error,
  };
}
