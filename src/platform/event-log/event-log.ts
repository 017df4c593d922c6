import { NotFound, type Unavailable } from '../primitives/problems.js';

/** A place in the whole log. Positions rise, with gaps, and mean nothing in another log. 0 is before the first record. */
export type Position = number;

/** The expected revision of a stream that does not exist yet. Its first record has revision 0. */
export const NO_STREAM = -1;

export const MAX_APPEND_BYTES = 1024 * 1024;

/** A page ends with the record that takes its data past this. */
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
  /** How far the page reaches, which may be past its last record. */
  position: Position;
}

export class WrongRevision extends Error {}

export class StreamErased extends NotFound {
  constructor() {
    super('This has been erased.');
  }
}

/** For a promise's `catch`: an erased stream gives undefined, and any other error is thrown on. */
export function unlessErased(error: unknown): undefined {
  if (!(error instanceof StreamErased)) throw error;
}

/** What Feedlog needs of an event store, and no more than EventStoreDB offers. A store that is away throws `Unavailable`. */
export abstract class EventLog {
  /** Whether other processes may be appending too. */
  abstract readonly shared: boolean;

  /** False while the store is known to be away. */
  abstract readonly reachable: boolean;
  /** Set once a read or a write has found the store's files damaged. */
  damage?: Unavailable;

  /** Appends all or none, durably, and gives the last one's position. Throws `WrongRevision` or `StreamErased`. */
  abstract append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position>;

  /** Up to `limit` records from revision `from` on; none if the stream is missing. Throws `StreamErased`. */
  abstract readStream(stream: string, from: number, limit: number): Promise<LogRecord[]>;

  /**
   * A page of bounded size after `after`, less the types in `skip`. Its position stays `after` only at the end of the log.
   * An erased stream's records may or may not still be there.
   */
  abstract readAll(after: Position, skip?: ReadonlySet<string>): Promise<LogPage>;

  /** As `readAll`, but newest first and before `before`, which may be Infinity. Its position is 0 at the log's start. */
  abstract readBack(before: Position, skip?: ReadonlySet<string>): Promise<LogPage>;

  /** Every record after `after`, in order and once, until `signal` aborts. It outlasts outages. */
  abstract follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage>;

  /** A position at or after every acknowledged append, which `follow` and `readAll` reach. */
  abstract head(): Promise<Position>;

  /** Removes a stream's data and bars its name for ever. Erasing twice is harmless. */
  abstract erase(stream: string): Promise<void>;

  abstract close(): Promise<void>;
}

/** What a record counts towards `MAX_APPEND_BYTES`. */
export function recordBytes({ type, data, metadata }: NewRecord): number {
  return Buffer.byteLength(data) + Buffer.byteLength(metadata) + 2 * type.length + 64;
}

export function fitsOneAppend(records: NewRecord[]): boolean {
  // A character takes at most three bytes, so most appends need no counting.
  const most = records.reduce((sum, { type, data, metadata }) => sum + 3 * (type + data + metadata).length + 64, 0);
  return most <= MAX_APPEND_BYTES || records.reduce((sum, record) => sum + recordBytes(record), 0) <= MAX_APPEND_BYTES;
}

export function assertFitsOneAppend(records: NewRecord[]): void {
  if (!fitsOneAppend(records)) throw new RangeError(`An append holds at most ${MAX_APPEND_BYTES} bytes.`);
}
