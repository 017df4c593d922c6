import pLimit from 'p-limit';
import { type Leased, NEVER } from './leased.js';
import { type Claim, type Claimed, Leases } from './leases.js';

/** A row whose release was refused is still due, and would run again at once, over and over. */
const REFUSED_MS = 60_000;

/**
 * Leases in the memory of a process that has the rows to itself, so that taking a row writes nothing. The row stays due
 * until its release, and so runs again after a crash.
 */
export class OwnLeases extends Leases {
  private readonly taken = new Map<Leased['_id'], Leased>();
  /** A row that was taken and released while another take was reading it would come back as it had been. */
  private readonly inTurn = pLimit(1);

  takeDue({ filter, limit, admit }: Claim): Promise<Claimed> {
    return this.inTurn(async () => {
      const found = await this.rows
        .find({ ...filter, _id: { $nin: [...this.taken.keys()] } })
        .sort({ dueAt: 1 })
        .limit(limit)
        .batchSize(limit + 1)
        .toArray();
      return { taken: found.filter(admit).map((row) => this.take(row)), found: found.length };
    });
  }

  takeIfFree(_id: Leased['_id']): Promise<Leased | null> {
    return this.inTurn(async () => {
      const row = this.taken.has(_id) ? null : await this.rows.findOne({ _id });
      return row && this.take(row);
    });
  }

  protected extend(): Promise<void> {
    return Promise.resolve();
  }

  protected override forget(row: Leased, refused: boolean): void {
    if (refused) setTimeout(() => this.forget(row, false), REFUSED_MS).unref();
    // A release that was sent twice ends twice, and by the second time the row may have been taken again.
    else if (this.taken.get(row._id) === row) this.taken.delete(row._id);
  }

  private take(row: Leased): Leased {
    row.leaseUntil = NEVER;
    row.runs++;
    this.taken.set(row._id, row);
    return row;
  }
}
