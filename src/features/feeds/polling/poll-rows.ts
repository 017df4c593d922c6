import { Injectable } from '@nestjs/common';
import { NEVER, UNHELD, woken } from '../../../platform/jobs/leased.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { bulkWriter, Mongo } from '../../../platform/mongo/mongo.js';
import type { FailingPoll, PollTimes } from '../feed/feed.contract.js';
import { hostOf, type PollRow, UNPOLLED } from './poll-state.js';

/** A change in who subscribes to a feed. */
export type SubscriberChange = { user: string; feed: number } & (
  { subscribed: true; url: string } | { subscribed: false }
);

export function newRow(feed: number, url: string): Omit<PollRow, keyof typeof UNHELD> {
  return { _id: feed, group: hostOf(url), dueAt: NEVER, watchers: [], requestedAt: 0, pausedUntil: 0, state: UNPOLLED };
}

/** The mutable row that each polled feed has in MongoDB. A row that falls due only gets a look: `dueTime` decides. */
@Injectable()
export class PollRows {
  readonly rows;
  private readonly write;
  /** A host's 429, for the feeds that have no row yet. The id is a hash, since a private feed's erasure leaves it. */
  private readonly pauses;

  constructor(mongo: Mongo) {
    this.rows = mongo.collection<PollRow>('polls');
    this.write = bulkWriter(this.rows);
    this.pauses = mongo.collection<{ _id: string; until: Date }>('pauses');
  }

  async createIndexes(): Promise<void> {
    await this.rows.createIndex({ group: 1 });
    await this.pauses.createIndex({ until: 1 }, { expireAfterSeconds: 0 });
  }

  async updateSubscribers(changes: SubscriberChange[]): Promise<void> {
    const pauses = await this.pausesOf(changes.flatMap((change) => (change.subscribed ? [hostOf(change.url)] : [])));
    await this.write(
      ...changes.map((change) => {
        const filter = { _id: change.feed };
        if (!change.subscribed) return { updateOne: { filter, update: { $pull: { watchers: change.user } } } };
        const { group, requestedAt, state } = newRow(change.feed, change.url);
        const pausedUntil = pauses.get(group) ?? 0;
        const $setOnInsert = { group, requestedAt, pausedUntil, state, ...UNHELD };
        return {
          updateOne: {
            filter,
            update: { $addToSet: { watchers: change.user }, ...woken(Date.now()), $setOnInsert },
            upsert: true,
          },
        };
      }),
    );
  }

  async forget(users: string[], feeds: number[]): Promise<void> {
    const watchers = { $in: users };
    await this.write(
      { updateMany: { filter: { watchers }, update: { $pull: { watchers } } } },
      { deleteMany: { filter: { _id: { $in: feeds } } } },
    );
  }

  /** The request counts as made `aheadMs` from now, which can take it past the cooldown. */
  async request(feeds: number[], aheadMs: number): Promise<void> {
    const now = Date.now();
    await this.rows.updateMany({ _id: { $in: feeds } }, { $max: { requestedAt: now + aheadMs }, ...woken(now) });
  }

  async pauseFeed(_id: number, until: number): Promise<void> {
    await this.rows.updateOne({ _id }, { $max: { pausedUntil: until } });
  }

  async pauseHost(group: string, until: number): Promise<void> {
    await this.pauses.updateOne({ _id: sha256(group) }, { $max: { until: new Date(until) } }, { upsert: true });
    await this.rows.updateMany({ group }, { $max: { pausedUntil: until } });
  }

  /** Until when each of these hosts is paused, for those that have been. */
  async pausesOf(hosts: string[]): Promise<Map<string | undefined, number>> {
    const byId = new Map([...new Set(hosts)].map((host) => [sha256(host), host]));
    const found = byId.size > 0 ? await this.pauses.find({ _id: { $in: [...byId.keys()] } }).toArray() : [];
    return new Map(found.map(({ _id, until }) => [byId.get(_id), until.getTime()]));
  }

  async times(feeds: number[]): Promise<Map<number, PollTimes>> {
    const rows = await this.rows.find({ _id: { $in: feeds } }, { projection: { watchers: 0 } }).toArray();
    return new Map(rows.map((row) => [row._id, timesOf(row)]));
  }

  /** The feeds after number `after` that someone subscribes to and whose latest poll failed. */
  async failing(after: number, limit: number): Promise<FailingPoll[]> {
    const filter = {
      _id: { $gt: after },
      'state.error': { $type: 'string' },
      'watchers.0': { $exists: true },
    } as const;
    const rows = await this.rows.find(filter, { sort: { _id: 1 }, limit }).toArray();
    return rows.map((row) => ({
      id: row._id,
      subscribers: row.watchers.length,
      failures: row.state.failures,
      ...timesOf(row),
    }));
  }
}

function timesOf({ pausedUntil, state }: PollRow): PollTimes {
  const iso = (time: number): string | null => (time > 0 && time < NEVER ? new Date(time).toISOString() : null);
  return {
    lastFetchedAt: iso(state.fetchedAt),
    nextFetchAt: iso(Math.max(state.plannedAt, pausedUntil)),
    error: state.error,
  };
}
