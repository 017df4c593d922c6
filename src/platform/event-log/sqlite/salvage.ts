import { randomUUID } from 'node:crypto';
import Database from 'better-sqlite3';
import { tryParseJson } from '../../primitives/json.js';
import { isCorruption } from '../../primitives/sqlite-errors.js';
import type { Metadata } from '../event-codec.js';
import { type LogRecord, NO_STREAM, type Position } from '../event-log.js';
import { logFile } from './database.js';

/** The type of a placeholder for a record that cannot be read. It has no metadata, so every reader passes over it. */
export const LOST = 'RecordLost';

/**
 * The records of a damaged embedded log, in order. Placeholders fill the gaps in a stream, so that later records keep
 * their revisions. `onUnreadable` is called for each position at which nothing can be read.
 */
export function* salvage(folder: string, onUnreadable: () => void): Generator<LogRecord> {
  const streams = new Map<string, { last: number; lastLost: number }>();
  for (const record of readableRecords(folder, onUnreadable)) {
    const stream = streams.get(record.stream) ?? { last: NO_STREAM, lastLost: NO_STREAM };
    streams.set(record.stream, stream);
    const placeholder = (revision: number): LogRecord => {
      stream.lastLost = revision;
      return { ...record, revision, id: randomUUID(), type: LOST, data: '{}', metadata: '{}' };
    };
    while (++stream.last < record.revision) yield placeholder(stream.last);
    // A large event is lost with any of its parts.
    const { parts = 0 } = JSON.parse(record.metadata) as Metadata;
    yield stream.lastLost >= record.revision - parts ? placeholder(record.revision) : record;
  }
}

/** Each position is looked up alone, since a scan ends at the first damaged page. */
function* readableRecords(folder: string, onUnreadable: () => void): Generator<LogRecord> {
  const database = new Database(logFile(folder), { readonly: true });
  try {
    const select = database.prepare<[Position], LogRecord>('SELECT * FROM events WHERE position = ?');
    const head = database.prepare<[], Position>('SELECT seq FROM sqlite_sequence').pluck().get() ?? 0;
    for (let position = 1; position <= head; position++) {
      const record = unlessCorrupt(() => select.get(position));
      // An erased record has the empty stream name.
      if (record?.stream === '') continue;
      if (record && [record.data, record.metadata].every((json) => tryParseJson(json) !== undefined)) yield record;
      else onUnreadable();
    }
  } finally {
    database.close();
  }
}

function unlessCorrupt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isCorruption(error)) return undefined;
    throw error;
  }
}
