import { randomUUID } from 'node:crypto';
import type { mongo } from 'mongoose';
import { UNSYNCED } from '../mongo/mongo.js';
import { type Leased, NEVER } from './leased.js';
import { type Claim, type Claimed, type Held, Leases, RENEW_MS } from './leases.js';

const LEASE_MS = 5 * RENEW_MS;

/** Leases that are written into their rows, where other processes see them and where they outlast a crash. */
export class StoredLeases extends Leases {
  async takeDue({ filter, limit, admit }: Claim): Promise<Claimed> {
    const batchSize = limit + 1;
    const found = await this.rows
      .find(filter, { sort: { dueAt: 1 }, limit, batchSize, projection: { group: 1, lane: 1 } })
      .toArray();
    if (found.length === 0) return { taken: [], found: 0 };
    const [_id, holder] = [{ $in: found.filter(admit).map((row) => row._id) }, randomUUID()];
    await this.rows.updateMany({ ...filter, _id }, lease(holder), { hint: '_id_', ...UNSYNCED });
    return { taken: await this.rows.find({ _id, holder }, { batchSize }).toArray(), found: found.length };
  }

  takeIfFree(_id: Leased['_id']): Promise<Leased | null> {
    const free = { _id, leaseUntil: { $lt: Date.now() } };
    return this.rows.findOneAndUpdate(free, lease(randomUUID()), { returnDocument: 'after', ...UNSYNCED });
  }

  protected async extend(running: [Leased, Held][]): Promise<void> {
    const until = Date.now() + LEASE_MS;
    const update = { $set: { leaseUntil: until } };
    await this.write(...running.map(([{ _id, holder }]) => ({ updateOne: { filter: { _id, holder }, update } })));
    for (const [, held] of running) held.until = until;
  }
}

function lease(holder: string): mongo.UpdateFilter<Leased> {
  return { $set: { holder, leaseUntil: Date.now() + LEASE_MS, dueAt: NEVER }, $inc: { runs: 1 } };
}
