import type { mongo } from 'mongoose';
import { logger } from '../telemetry/logger.js';
import { batchedWithOneResult } from '../concurrency/batched.js';
import { Unavailable } from '../primitives/problems.js';
import { bulkWriter, isOutage, UNSYNCED } from '../mongo/mongo.js';
import { replaceEach } from '../mongo/replace-each.js';
import { type Leased, type Release, UNHELD } from './leased.js';

export const RENEW_MS = 3000;

/** Asks for the `limit` rows that match `filter` and are due first, less those that `admit` turns away. */
export interface Claim {
  filter: mongo.Filter<Leased>;
  limit: number;
  admit: (row: Pick<Leased, 'group' | 'lane'>) => boolean;
}

export interface Claimed {
  taken: Leased[];
  /** How many rows matched, up to the limit. */
  found: number;
}

export interface Held {
  lost: AbortController;
  until: number;
  /** Set once the work is over, until MongoDB has taken it. */
  release?: Release<Leased>;
}

type Freed = Pick<Leased, '_id' | 'holder' | 'dueAt' | 'wakes'> & { set: object };

const FREE = { holder: null, leaseUntil: 0 };
const UNWOKEN = { $eq: [{ $ifNull: ['$wakes', 0] }, '$$own.wakes'] };
const DUE_AT = { $cond: [UNWOKEN, '$$own.dueAt', { $min: ['$dueAt', '$$own.dueAt'] }] };
const FREED = {
  $cond: [
    { $eq: ['$holder', '$$own.holder'] },
    { $mergeObjects: ['$$ROOT', '$$own.set', { ...FREE, dueAt: DUE_AT }] },
    '$$ROOT',
  ],
};

/** The leases that this process holds on rows. Each write names the holder, so one whose lease ran out changes nothing. */
export abstract class Leases {
  protected readonly write;
  private readonly held = new Map<Leased, Held>();
  private readonly free = batchedWithOneResult((rows: readonly Freed[]) =>
    this.rows.bulkWrite(replaceEach(rows, FREED), UNSYNCED),
  );
  private renewing?: NodeJS.Timeout;

  constructor(protected readonly rows: mongo.Collection<Leased>) {
    this.write = bulkWriter(rows, UNSYNCED);
  }

  abstract takeDue(claim: Claim): Promise<Claimed>;

  abstract takeIfFree(_id: Leased['_id']): Promise<Leased | null>;

  protected abstract extend(running: [Leased, Held][]): Promise<void>;

  /** Called when a row is no longer held: its release is stored, or MongoDB has `refused` it. */
  protected forget?(row: Leased, refused: boolean): void;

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
    const { _id, holder, wakes } = row;
    try {
      await (release === 'delete'
        ? this.write(
            { deleteOne: { filter: { _id, holder, wakes: wakes ?? { $exists: false } } } },
            { updateOne: { filter: { _id, holder }, update: { $set: UNHELD } } },
          )
        : this.free({ _id, holder, wakes: wakes ?? 0, dueAt: release.dueAt, set: release.set ?? {} }));
      this.drop(row, false);
    } catch (err) {
      logger[isOutage(err) ? 'debug' : 'error']({ err, row: row._id }, 'A lease could not be released');
      if (!isOutage(err)) this.drop(row, true);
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

  private drop(row: Leased, refused: boolean): void {
    this.held.delete(row);
    this.forget?.(row, refused);
  }

  private async renew(): Promise<void> {
    const running: [Leased, Held][] = [];
    for (const [row, held] of this.held) {
      if (held.release) void this.release(row, held.release);
      else if (held.until <= Date.now()) held.lost.abort(new Unavailable('The lease on this work ran out.'));
      else running.push([row, held]);
    }
    await this.extend(running).catch((err: unknown) => logger.debug({ err }, 'Leases could not be renewed'));
  }
}
