import { Injectable } from '@nestjs/common';
import { NEVER, UNHELD } from '../../jobs/lease-queue.js';
import { bulkWriter, Mongo } from '../../mongo/mongo.js';
import type { FailingPoll, PollTimes } from '../feed.contract.js';
import { hostOf, type PollRow, UNPOLLED } from './poll-state.js';

/** A change in who subscribes to a feed. */
export type Watch = { user: string; feed: number } & ({ watching: true; url: string } | { watching: false });

export function newRow(feed: number, url: string): Omit<PollRow, keyof typeof UNHELD> {
  return { _id: feed, group: hostOf(url), dueAt: NEVER, watchers: [], requestedAt: 0, pausedUntil: 0, state: UNPOLLED };
}

/** The mutable row that each polled feed has in MongoDB. A row that falls due only gets a look: `dueTime` decides. */
@Injectable()
export class PollRows {
  readonly rows;
  private readonly write;

  constructor(mongo: Mongo) {
    this.rows = mongo.collection<PollRow>('polls');
    this.write = bulkWriter(this.rows);
  }

  async createIndexes(): Promise<void> {
    await this.rows.createIndex({ group: 1 });
  }

  async watch(changes: Watch[]): Promise<void> {
    await this.write(
      ...changes.map((change) => {
        const filter = { _id: change.feed };
        if (!change.watching) return { updateOne: { filter, update: { $pull: { watchers: change.user } } } };
        const { group, requestedAt, pausedUntil, state } = newRow(change.feed, change.url);
        const $setOnInsert = { group, requestedAt, pausedUntil, state, ...UNHELD };
        return {
          updateOne: {
            filter,
            update: { $addToSet: { watchers: change.user }, $min: { dueAt: Date.now() }, $setOnInsert },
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

  async request(feeds: number[]): Promise<void> {
    const now = Date.now();
    await this.rows.updateMany({ _id: { $in: feeds } }, { $max: { requestedAt: now }, $min: { dueAt: now } });
  }

  async pause(rows: { _id: number } | { group: string }, until: number): Promise<void> {
    await this.rows.updateMany(rows, { $max: { pausedUntil: until } });
  }

  /** Until when every feed of a host is paused, or 0. */
  async hostPausedUntil(group: string): Promise<number> {
    const [row] = await this.rows
      .find({ group }, { sort: { pausedUntil: 1 }, limit: 1, projection: { pausedUntil: 1 } })
      .toArray();
    return row?.pausedUntil ?? 0;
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
