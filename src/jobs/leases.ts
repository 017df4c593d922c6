import { randomUUID } from 'node:crypto';
import type { mongo } from 'mongoose';
import { logger } from '../config/logger.js';
import { batched } from '../kernel/batched.js';
import { Unavailable } from '../kernel/problems.js';
import { bulkWriter, isOutage, UNSYNCED } from '../mongo/mongo.js';
import { replaceEach } from '../mongo/replace-each.js';

const LEASE_MS = 15_000;
export const RENEW_MS = LEASE_MS / 5;

export const NEVER = Infinity;

export interface Leased {
  _id: string | number;
  /** Rows of one group, such as a host's or a user's, get only part of the slots. */
  group: string;
  /** A part of its group, such as a user's pages on one host, which gets fewer slots still. */
  lane?: string;
  /** Epoch milliseconds. It is `NEVER` while the row is held, so a request to run it again survives the release. */
  dueAt: number;
  holder: string | null;
  leaseUntil: number;
  /** Counts the times that it was taken, so also the runs that a crash ended. */
  runs: number;
}

export const UNHELD = { holder: null, leaseUntil: 0, runs: 0 };

/** What becomes of a row after its work. */
export type Release<Row> = 'delete' | { dueAt: number; set?: Partial<Row> };

type Freed = Pick<Leased, '_id' | 'holder' | 'dueAt'> & { set: object };

const FREE = { holder: null, leaseUntil: 0 };
const FREED = {
  $cond: [
    { $eq: ['$holder', '$$own.holder'] },
    { $mergeObjects: ['$$ROOT', '$$own.set', { ...FREE, dueAt: { $min: ['$dueAt', '$$own.dueAt'] } }] },
    '$$ROOT',
  ],
};

interface Held {
  lost: AbortController;
  until: number;
  /** Set once the work is over, until MongoDB has taken it. */
  release?: Release<Leased>;
}

/** The leases that this process holds on rows. Each write names the holder, so one whose lease ran out changes nothing. */
export class Leases {
  private readonly held = new Map<Leased, Held>();
  private readonly write;
  private readonly free = batched((rows: Freed[]) => this.rows.bulkWrite(replaceEach(rows, FREED), UNSYNCED));
  private renewing?: NodeJS.Timeout;

  constructor(private readonly rows: mongo.Collection<Leased>) {
    this.write = bulkWriter(rows, UNSYNCED);
  }

  /** Takes those of the rows that still match `filter`. */
  async takeMany(ids: Leased['_id'][], filter: mongo.Filter<Leased>): Promise<Leased[]> {
    const [_id, holder] = [{ $in: ids }, randomUUID()];
    await this.rows.updateMany({ ...filter, _id }, lease(holder), { hint: '_id_', ...UNSYNCED });
    return this.rows.find({ _id, holder }, { batchSize: ids.length + 1 }).toArray();
  }

  takeIfFree(_id: Leased['_id']): Promise<Leased | null> {
    const free = { _id, leaseUntil: { $lt: Date.now() } };
    return this.rows.findOneAndUpdate(free, lease(randomUUID()), { returnDocument: 'after', ...UNSYNCED });
  }

  /** Renews a taken row's lease until it is released. What it gives is aborted if the lease runs out even so. */
  keep(row: Leased): AbortController {
    const lost = new AbortController();
    this.held.set(row, { lost, until: row.leaseUntil });
    this.renewing ??= setInterval(() => void this.renew(), RENEW_MS).unref();
    return lost;
  }

  /** If MongoDB is away, it is tried again with each renewal, so that finished work is not run again. */
  async release(row: Leased, release: Release<Leased>): Promise<void> {
    const held = this.held.get(row);
    if (held) held.release = release;
    const { _id, holder } = row;
    try {
      await (release === 'delete'
        ? this.write(
            { deleteOne: { filter: { _id, holder, dueAt: NEVER } } },
            { updateOne: { filter: { _id, holder }, update: { $set: UNHELD } } },
          )
        : this.free({ _id, holder, dueAt: release.dueAt, set: release.set ?? {} }));
      this.held.delete(row);
    } catch (err) {
      logger[isOutage(err) ? 'debug' : 'error']({ err, row: row._id }, 'A lease could not be released');
      if (!isOutage(err)) this.held.delete(row);
    }
  }

  /** Frees the rows whose leases end before `time`, and makes them due. */
  async reap(scope: mongo.Filter<Leased>, time: number): Promise<void> {
    await this.rows.updateMany(
      { ...scope, leaseUntil: { $gt: 0, $lt: time } },
      { $set: FREE, $min: { dueAt: Date.now() } },
      UNSYNCED,
    );
  }

  close(): void {
    clearInterval(this.renewing);
  }

  private async renew(): Promise<void> {
    const running: [Leased, Held][] = [];
    for (const [row, held] of this.held) {
      if (held.release) void this.release(row, held.release);
      else if (held.until <= Date.now()) held.lost.abort(new Unavailable('The lease on this work ran out.'));
      else running.push([row, held]);
    }
    const until = Date.now() + LEASE_MS;
    const update = { $set: { leaseUntil: until } };
    try {
      await this.write(...running.map(([{ _id, holder }]) => ({ updateOne: { filter: { _id, holder }, update } })));
      for (const [, held] of running) held.until = until;
    } catch (err) {
      logger.debug({ err }, 'Leases could not be renewed');
    }
  }
}

function lease(holder: string): mongo.UpdateFilter<Leased> {
  return { $set: { holder, leaseUntil: Date.now() + LEASE_MS, dueAt: NEVER }, $inc: { runs: 1 } };
}
