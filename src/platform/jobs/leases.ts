import { randomUUID } from 'node:crypto';
import type { Model, QueryFilter } from 'mongoose';
import { batchedBulkWrite, isOutage, UNSYNCED } from '../mongo/mongo.js';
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
  private readonly held = new Map<Leased, Held>();
  private renewing?: NodeJS.Timeout;

  constructor(private readonly rows: Model<Leased>) {
    this.write = batchedBulkWrite(rows, UNSYNCED);
  }

  /** Leases the rows that match `filter`. Of several processes that try at once, one gets each row. */
  async take(ids: Leased['_id'][], filter: Filter): Promise<Leased[]> {
    if (ids.length === 0) return [];
    const [_id, holder] = [{ $in: ids }, randomUUID()];
    const lease = { $set: { holder, leaseUntil: Date.now() + LEASE_MS, dueAt: NEVER }, $inc: { runs: 1 } };
    await this.rows.updateMany({ ...filter, _id }, lease, { hint: '_id_', ...UNSYNCED });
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

  /** While MongoDB is down, this is tried again with each renewal, so that finished work is not run again. */
  async release(row: Leased, release: Release<Leased>): Promise<void> {
    const held = this.held.get(row);
    if (held) held.release = undefined;
    const filter = { _id: row._id, holder: row.holder };
    try {
      if (release === 'delete') {
        // A row that was woken while it ran is kept, to run once more.
        // The writes are separate because a batch costs a round trip for each change from deletes to updates.
        await this.write({ deleteOne: { filter: { ...filter, dueAt: NEVER } } });
        await this.write({ updateOne: { filter, update: { $set: UNHELD } } });
      } else {
        const update = { $set: { ...release.set, ...FREE }, $min: { dueAt: release.dueAt } };
        await this.write({ updateOne: { filter, update: { ...update, $max: { scheduledAt: Date.now() } } } });
      }
      this.held.delete(row);
    } catch (err) {
      logger[isOutage(err) ? 'debug' : 'error']({ err, row: row._id }, 'A lease could not be released');
      if (held && isOutage(err)) held.release = release;
      else this.held.delete(row);
    }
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
