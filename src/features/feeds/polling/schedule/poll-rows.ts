import { Injectable } from '@nestjs/common';
import { leasedSchema, NEVER, UNHELD, woken } from '../../../../platform/jobs/leased.js';
import { HostPauses } from '../../../../platform/host-pauses/host-pauses.js';
import { batchedBulkWrite, Mongo } from '../../../../platform/mongo/mongo.js';
import { CLOCK_SKEW_MS } from '../../../../platform/primitives/clock-skew.js';
import type { FailingPoll, PollTimes } from '../../feed/feed.contract.js';
import { hostOf, plannedFor, plannedTime, type PollRow, UNPOLLED } from './poll-state.js';

const FAILING = { 'state.error': { $type: 'string' }, 'watchers.0': { $exists: true } } as const;

/** A change in who wants a feed polled, or how often. With no `url`, the user already subscribes. */
export type SubscriberChange = { user: string; feed: number } & (
  { subscribed: true; url?: string; pendingSource?: string; pollMinutes?: number | null } | { subscribed: false }
);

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

export function newRow(feed: number, url: string): Omit<PollRow, keyof typeof UNHELD> {
  return { _id: feed, group: hostOf(url), dueAt: NEVER, watchers: [], requestedAt: 0, pausedUntil: 0, state: UNPOLLED };
}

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
    await this.write(
      ...changes.map((change) => {
        const filter = { _id: change.feed };
        const { user } = change;
        const noInterval = { $unset: { [`intervals.${user}`]: true } };
        if (!change.subscribed)
          return { updateOne: { filter, update: { $pull: { watchers: user, pending: { user } }, ...noInterval } } };
        const due = woken(Date.now());
        const rescheduled = change.pollMinutes
          ? { ...due, $set: { ...due.$set, [`intervals.${user}`]: change.pollMinutes } }
          : { ...due, ...noInterval };
        if (change.url === undefined) return { updateOne: { filter, update: rescheduled } };
        const subscriber = change.pendingSource
          ? { $addToSet: { watchers: user, pending: { user, source: change.pendingSource } } }
          : { $addToSet: { watchers: user }, $pull: { pending: { user } } };
        const { group, requestedAt, pausedUntil, state } = newRow(change.feed, change.url);
        const $setOnInsert = { group, requestedAt, pausedUntil, state, ...UNHELD };
        return {
          updateOne: {
            filter,
            update: { ...subscriber, ...rescheduled, $setOnInsert },
            upsert: true,
          },
        };
      }),
    );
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
