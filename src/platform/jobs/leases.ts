import { randomUUID } from 'node:crypto';
import type { Model, QueryFilter } from 'mongoose';
import { batchedWithOneResult } from '../concurrency/batched.js';
import { BACKGROUND_DELAY_MS, batchedBulkWrite, isOutage, UNSYNCED } from '../mongo/mongo.js';
import { CLOCK_SKEW_MS } from '../primitives/clock-skew.js';
import { Unavailable } from '../primitives/problems.js';
import { logger } from '../telemetry/logger.js';
import { type Leased, NEVER, type Release, UNHELD, woken } from './leased.js';

export const RENEW_MS = 3000;
const LEASE_MS = 5 * RENEW_MS;
const FREE = { holder: null, leaseUntil: 0 };

type Filter = QueryFilter<Leased>;

interface Held {
  lost: AbortController;
  /** On the monotonic clock, so that a change of the date ends no work. */
  renewedAt: number;
  /** A release that MongoDB could not store, until it is tried again. */
  release?: Release<Leased>;
}

/** The leases that this process holds on rows. Each write names the holder, so one whose lease ran out changes nothing. */
export class Leases {
  private readonly write;
  private readonly writeSoon;
  private readonly held = new Map<Leased, Held>();
  private renewing?: NodeJS.Timeout;

  constructor(private readonly rows: Model<Leased>) {
    this.write = batchedBulkWrite(rows, UNSYNCED);
    this.writeSoon = batchedBulkWrite(rows, { ...UNSYNCED, delayMs: BACKGROUND_DELAY_MS });
  }

  /** Leases the rows that match `filter`. Of several processes that try at once, one gets each row. */
  async take(ids: Leased['_id'][], filter: Filter): Promise<Leased[]> {
    if (ids.length === 0) return [];
    const [_id, holder] = [{ $in: ids }, randomUUID()];
    const lease = { $set: { holder, leaseUntil: Date.now() + LEASE_MS, dueAt: NEVER }, $inc: { runs: 1 } };
    const options = { hint: '_id_', ...UNSYNCED };
    if (ids.length === 1) {
      const row = await this.rows
        .findOneAndUpdate({ ...filter, _id }, lease, { ...options, returnDocument: 'after' })
        .lean();
      return row ? [row] : [];
    }
    await this.rows.updateMany({ ...filter, _id }, lease, options);
    return this.rows.find({ _id, holder }).lean();
  }

  /** Matches the rows that are free, or whose holder has stopped renewing before `time`. */
  endedBefore(time: number): Filter {
    const own = [...this.held.keys()].map(({ holder }) => holder);
    return { leaseUntil: { $lt: time }, holder: { $nin: [...new Set(own)] } };
  }

  /** Renews a taken row's lease until it is released. The controller is aborted if the lease runs out even so. */
  keep(row: Leased): AbortController {
    const lost = new AbortController();
    this.held.set(row, { lost, renewedAt: performance.now() });
    this.renewing ??= setInterval(() => void this.renew(), RENEW_MS).unref();
    return lost;
  }

  /**
   * Gives false if the row is known to be gone. While MongoDB is down, this is tried again with each renewal, so that
   * finished work is not run again.
   */
  async release(row: Leased, release: Release<Leased>, mayWait = false): Promise<boolean> {
    const held = this.held.get(row);
    if (held) held.release = undefined;
    const filter = { _id: row._id, holder: row.holder };
    let mayExist = true;
    try {
      if (release === 'delete') mayExist = await this.deleteUnlessWoken(filter);
      else {
        const update = {
          $set: { ...release.set, ...FREE },
          $min: { dueAt: release.dueAt },
          $max: { scheduledAt: Date.now() },
        };
        await (mayWait ? this.writeSoon : this.write)({ updateOne: { filter, update } });
      }
      this.held.delete(row);
    } catch (err) {
      logger[isOutage(err) ? 'debug' : 'error']({ err, row: row._id }, 'A lease could not be released');
      if (held && isOutage(err)) held.release = release;
      else this.held.delete(row);
    }
    return mayExist;
  }

  /** Frees the rows whose leases end before `time`, and makes them due. */
  async freeExpired(scope: Filter, time: number): Promise<void> {
    const now = Date.now();
    await this.rows.updateMany(
      { ...scope, ...this.endedBefore(time), leaseUntil: { $gt: 0, $lt: time } },
      { $set: { ...FREE, scheduledAt: now }, $min: { dueAt: now } },
      UNSYNCED,
    );
  }

  /** Brings back the leases and due times that were stored while the clock ran ahead. */
  async correctFutureTimes(scope: Filter): Promise<void> {
    const now = Date.now();
    const [future, leaseUntil] = [now + CLOCK_SKEW_MS, now + LEASE_MS];
    // The holder may be alive, so its lease is shortened and not ended.
    const leases = { ...scope, leaseUntil: { $gt: future + LEASE_MS } };
    const scheduled = { ...scope, scheduledAt: { $gt: future } };
    await this.write(
      { updateMany: { filter: leases, update: { $set: { leaseUntil } } } },
      { updateMany: { filter: { ...scheduled, dueAt: { $lt: NEVER } }, update: woken(now) } },
      { updateMany: { filter: { ...scheduled, dueAt: NEVER }, update: { $set: { scheduledAt: now } } } },
    );
  }

  close(): void {
    clearInterval(this.renewing);
  }

  /** A row that was woken while it ran is kept, to run once more. Gives whether any row of the batch was. */
  private readonly deleteUnlessWoken = batchedWithOneResult(
    async (leases: readonly Pick<Leased, '_id' | 'holder'>[]) => {
      const filter = { _id: { $in: leases.map(({ _id }) => _id) }, $or: [...leases] };
      const options = { hint: '_id_', ...UNSYNCED };
      const { deletedCount } = await this.rows.deleteMany({ ...filter, dueAt: NEVER }, options);
      if (deletedCount === leases.length) return false;
      await this.rows.updateMany(filter, { $set: UNHELD }, options);
      return true;
    },
  );

  private async renew(): Promise<void> {
    const began = performance.now();
    const running: [Leased, Held][] = [];
    for (const [row, held] of this.held) {
      if (held.release) void this.release(row, held.release);
      else if (began - held.renewedAt >= LEASE_MS) held.lost.abort(new Unavailable('The lease on this work ran out.'));
      else running.push([row, held]);
    }
    const update = { $set: { leaseUntil: Date.now() + LEASE_MS } };
    try {
      await this.write(...running.map(([{ _id, holder }]) => ({ updateOne: { filter: { _id, holder }, update } })));
      for (const [, held] of running) held.renewedAt = began;
    } catch (err) {
      logger.debug({ err }, 'Leases could not be renewed');
    }
  }
}
