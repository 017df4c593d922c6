import { Schema, type SchemaDefinition } from 'mongoose';

export const NEVER = Infinity;

/** A row of work that a `LeaseQueue` runs. Times are epoch milliseconds. */
export interface Leased {
  _id: string | number;
  /** Rows of one group, such as a host's or a user's, get only part of the slots. */
  group: string;
  /** The stored name for the resource that the row uses, such as one user's connections to one host. */
  lane?: string;
  /** `NEVER` while the row is held, unless it has been woken since. */
  dueAt: number;
  /** When `dueAt` was set. If that is in the future, the clock was wrong, and so is `dueAt`. */
  scheduledAt?: number;
  holder: string | null;
  leaseUntil: number;
  /** Counts its leases, so also the runs that a crash ended. */
  runs: number;
}

/** The schema of rows that have these further fields. `scope` names the fields that divide them among queues. */
export function leasedSchema<Row extends Leased>(fields: SchemaDefinition, scope: Record<string, 1> = {}): Schema<Row> {
  const lease = { holder: String, leaseUntil: Number, runs: Number };
  return new Schema<Row>({ group: String, lane: String, dueAt: Number, scheduledAt: Number, ...lease, ...fields })
    .index({ ...scope, dueAt: 1, group: 1, lane: 1 })
    .index({ leaseUntil: 1 }, { partialFilterExpression: { leaseUntil: { $gt: 0 } } })
    .index({ scheduledAt: 1 })
    .index({ group: 1 });
}

export const UNHELD = { holder: null, leaseUntil: 0, runs: 0 };

/** What becomes of a row after its work. */
export type Release<Row> = 'delete' | { dueAt: number; set?: Partial<Row> };

/** The update that makes a row due. A row that is held runs once more. */
export function woken(now: number): { $min: { dueAt: number }; $set: { scheduledAt: number } } {
  return { $min: { dueAt: now }, $set: { scheduledAt: now } };
}
