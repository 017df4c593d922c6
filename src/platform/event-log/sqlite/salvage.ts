import { randomUUID } from 'node:crypto';
import Database from 'better-sqlite3';
import { tryParseJson } from '../../primitives/json.js';
import { isCorruption } from '../../primitives/sqlite-errors.js';
import type { Metadata } from '../event-codec.js';
import { type LogRecord, NO_STREAM, type Position } from '../event-log.js';
import { formatOf, hasTable, logFile } from './database.js';
import { recordOf, type Row } from './rows.js';

/** The type of a placeholder for a record that cannot be read. It has no metadata, so every reader passes over it. */
export const LOST = 'RecordLost';

/**
 * The records of a damaged embedded log, in order. Placeholders fill the gaps in a stream, so that later records keep
 * their revisions. `onUnreadable` is called for each position at which nothing can be read, and `truncated` is filled with
 * the revision at which each truncated stream begins.
 */
export function* salvage(
  folder: string,
  truncated: Map<string, number>,
  onUnreadable: () => void,
): Generator<LogRecord> {
  const streams = new Map<string, { last: number; lastLost: number }>();
  for (const record of readableRecords(folder, truncated, onUnreadable)) {
    const last = NO_STREAM + (truncated.get(record.stream) ?? 0);
    const stream = streams.get(record.stream) ?? { last, lastLost: last };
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
function* readableRecords(
  folder: string,
  truncated: Map<string, number>,
  onUnreadable: () => void,
): Generator<LogRecord> {
  const database = new Database(logFile(folder), { readonly: true });
  try {
    formatOf(database);
    for (const [stream, revision] of firstRevisions(database, 'truncated')) truncated.set(stream, revision);
    const removing = new Map(firstRevisions(database, 'removing'));
    const select = database.prepare<[Position], Row>('SELECT * FROM events WHERE position = ?');
    const positionFrom = (query: string): Position => database.prepare<[], Position | null>(query).pluck().get() ?? 0;
    const head =
      unlessCorrupt(() => positionFrom('SELECT seq FROM sqlite_sequence')) ??
      positionFrom('SELECT max(position) FROM events');
    for (let position = 1; position <= head; position++) {
      const row = unlessCorrupt(() => select.get(position) ?? null);
      // A removed record's row is gone, blanked, or waiting to be blanked.
      if (row === null || (row && (row.stream === '' || row.revision < (removing.get(row.stream) ?? 0)))) continue;
      const record = row && recordOf(row);
      if (record && [record.data, record.metadata].every((json) => tryParseJson(json) !== undefined)) yield record;
      else onUnreadable();
    }
  } finally {
    database.close();
  }
}

function firstRevisions(database: Database.Database, table: 'truncated' | 'removing'): [string, number][] {
  if (!hasTable(database, table)) return [];
  const select = database.prepare<[], [string, number]>(`SELECT stream, before_revision FROM ${table}`).raw();
  return unlessCorrupt(() => select.all()) ?? [];
}

function unlessCorrupt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isCorruption(error)) return undefined;
    throw error;
  }
}
