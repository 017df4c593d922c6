export const NEVER = Infinity;

/** A row of work that a `LeaseQueue` shares out. */
export interface Leased {
  _id: string | number;
  /** Rows of one group, such as a host's or a user's, get only part of the slots. */
  group: string;
  /** A part of its group, such as a user's pages on one host, which gets fewer slots still. */
  lane?: string;
  /** Epoch milliseconds. */
  dueAt: number;
  /** Counts the times that it was made due, so that a wish to run it again survives the release of a run under way. */
  wakes?: number;
  holder: string | null;
  leaseUntil: number;
  /** Counts the times that a lease on it was stored, so also the runs that a crash ended. */
  runs: number;
}

export const UNHELD = { holder: null, leaseUntil: 0, runs: 0 };

/** What becomes of a row after its work. */
export type Release<Row> = 'delete' | { dueAt: number; set?: Partial<Row> };

/** The update that makes a row due, whether or not it is held. */
export function woken(now: number): { $min: { dueAt: number }; $inc: { wakes: 1 } } {
  return { $min: { dueAt: now }, $inc: { wakes: 1 } };
}
