import { NotFound, type Unavailable } from '../primitives/problems.js';

/** Orders the records of all streams. Positions increase, with gaps, and belong to one log. 0 is before the first record. */
export type Position = number;

/** The expected revision of a stream that does not exist yet. Its first record has revision 0. */
export const NO_STREAM = -1;

export const MAX_APPEND_BYTES = 1024 * 1024;

/** A page is full once its records hold this much data. */
export const PAGE_BYTES = 2 * 1024 * 1024;

export interface NewRecord {
  /** A UUID. */
  id: string;
  type: string;
  /** JSON text, as is `metadata`. */
  data: string;
  metadata: string;
}

export interface LogRecord extends NewRecord {
  stream: string;
  revision: number;
  position: Position;
}

export interface LogPage {
  records: LogRecord[];
  /** Where to read on from. It is past the last record when the records after that one were skipped. */
  position: Position;
}

/** The stream is not at the expected revision, usually because another writer appended first. */
export class WrongRevision extends Error {}

export class StreamErased extends NotFound {
  constructor() {
    super('This has been erased.');
  }
}

/** For a promise's `catch`: gives undefined for an erased stream, and rethrows any other error. */
export function unlessErased(error: unknown): undefined {
  if (!(error instanceof StreamErased)) throw error;
}

/**
 * The port to the event store, with an adapter for SQLite and one for EventStoreDB. It offers only what EventStoreDB can
 * do. Methods throw `Unavailable` while the store is down.
 */
export abstract class EventLog {
  /** Whether other processes may be appending too. */
  abstract readonly shared: boolean;

  /** False while the store is known to be down. */
  abstract readonly reachable: boolean;
  /** Set once a read or a write has found the store's files damaged. */
  damage?: Unavailable;

  /** Durably appends all the records or none, and gives the last one's position. Throws `WrongRevision` or `StreamErased`. */
  abstract append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position>;

  /**
   * Up to `limit` records from revision `from` on, or from the first that is not truncated; none if the stream is missing.
   * Throws `StreamErased`.
   */
  abstract readStream(stream: string, from: number, limit: number): Promise<LogRecord[]>;

  /**
   * The next page of all streams, without the record types in `skip`. A page may be empty before the log's end: the end
   * is reached when the page's position equals `after`. Erased and truncated records may or may not be included.
   */
  abstract readAll(after: Position, skip?: ReadonlySet<string>): Promise<LogPage>;

  /** Like `readAll`, but newest first. Pass Infinity to begin at the end. The last page has position 0. */
  abstract readBack(before: Position, skip?: ReadonlySet<string>): Promise<LogPage>;

  /** Subscribes to every record after `after`, in order and once each, until `signal` aborts. Resumes after an outage. */
  abstract follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage>;

  /** The end of the log: a position at or after every acknowledged append. `follow` and `readAll` always reach it. */
  abstract head(): Promise<Position>;

  /** Removes a stream's data and refuses any later read of it or append to it. Erasing twice is harmless. */
  abstract erase(stream: string): Promise<void>;

  /**
   * Removes a stream's records before a revision, which the stream must have reached. The others keep their revisions.
   * Truncating again, at a lower revision, or an erased stream does nothing. `EventStore.truncate` keeps events whole.
   */
  abstract truncate(stream: string, beforeRevision: number): Promise<void>;

  /** At least the streams truncated since the log's head was at `position`, each with the revision that it now begins at. */
  abstract truncatedSince(position: Position): Promise<Map<string, number>>;

  /**
   * For an import of a truncated stream: its first append expects the revision before this one. Throws `WrongRevision` if the
   * stream has records. No other process may be using the log.
   */
  abstract startAt(stream: string, revision: number): Promise<void>;

  /** Does whatever is due to give the space of erased and truncated records back. Call it often, and one call at a time. */
  abstract reclaimSpace(signal: AbortSignal): Promise<void>;

  abstract close(): Promise<void>;
}

/** Whether `truncate` has anything to remove. A stream keeps its last record, from which its next revision follows. */
export async function needsTruncating(log: EventLog, stream: string, beforeRevision: number): Promise<boolean> {
  const kept = await log.readStream(stream, beforeRevision, 1).catch(unlessErased);
  if (kept?.length === 0) throw new RangeError(`The stream ${stream} has not reached revision ${beforeRevision}.`);
  return beforeRevision > 0 && kept?.[0]?.revision === beforeRevision;
}

/** What a record counts towards `MAX_APPEND_BYTES`. */
export function recordBytes({ type, data, metadata }: NewRecord): number {
  return Buffer.byteLength(data) + Buffer.byteLength(metadata) + 2 * type.length + 64;
}

export function fitsOneAppend(records: NewRecord[]): boolean {
  return records.reduce((sum, record) => sum + recordBytes(record), 0) <= MAX_APPEND_BYTES;
}

export function assertFitsOneAppend(records: NewRecord[]): void {
  if (!fitsOneAppend(records)) throw new RangeError(`An append holds at most ${MAX_APPEND_BYTES} bytes.`);
}
