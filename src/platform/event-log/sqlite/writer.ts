// The embedded log's only writer. It runs in a thread of its own, so that the event loop never waits for the disk.
import { workerData } from 'node:worker_threads';
import { type NewRecord, NO_STREAM, type Position } from '../event-log.js';
import { openDatabase } from './database.js';
import { withPlainErrors } from '../../primitives/sqlite-errors.js';

export type Write =
  | { stream: string; expectedRevision: number; records: NewRecord[] }
  | { erase: string }
  | { truncate: string; beforeRevision: number };
/** An append gives its last record's position or the reason for its refusal. A removal always gives `erased`. */
export type Outcome = Position | 'wrong revision' | 'erased';

const database = openDatabase(workerData as string);
const lastRevision = database
  .prepare<[string], number | null>('SELECT max(revision) FROM events WHERE stream = ?')
  .pluck();
const isErased = database.prepare('SELECT 1 FROM erased WHERE stream = ?').pluck();
const insert = database.prepare(
  'INSERT INTO events (stream, revision, type, id, metadata, data) VALUES (?, ?, ?, ?, ?, ?)',
);
// Erasing empties rows instead of deleting them. A delete makes SQLite move other rows between pages, which leaves copies
// that `secure_delete` misses when those rows are erased later. A row that shrinks stays put, and its old bytes are zeroed.
const emptyRows = database.prepare(
  "UPDATE events SET stream = '', revision = position, type = '', id = '', metadata = '', data = '' WHERE stream = ? AND revision < ?",
);
const markTruncated = database.prepare(`
  INSERT INTO truncated VALUES (?, ?, (SELECT seq FROM sqlite_sequence))
  ON CONFLICT DO UPDATE SET before_revision = excluded.before_revision, head = excluded.head
  WHERE excluded.before_revision > before_revision`);
const markErased = database.prepare('INSERT OR IGNORE INTO erased VALUES (?)');

function perform(write: Write): Outcome {
  if ('erase' in write) {
    emptyRows.run(write.erase, Infinity);
    markErased.run(write.erase);
    return 'erased';
  }
  if ('truncate' in write) {
    emptyRows.run(write.truncate, write.beforeRevision);
    markTruncated.run(write.truncate, write.beforeRevision);
    return 'erased';
  }
  let revision = lastRevision.get(write.stream) ?? NO_STREAM;
  if (revision === NO_STREAM && isErased.get(write.stream)) return 'erased';
  if (revision !== write.expectedRevision) return 'wrong revision';
  let position = 0;
  for (const { type, id, metadata, data } of write.records) {
    position = Number(insert.run(write.stream, ++revision, type, id, metadata, data).lastInsertRowid);
  }
  return position;
}

const commit = database.transaction((writes: Write[]) => writes.map(perform));

/** Commits a group of writes with one sync. */
export function write(writes: Write[]): Outcome[] {
  return withPlainErrors(() => commit.immediate(writes));
}

/** Empties the write-ahead log, which still holds erased records. False if an open read prevented that. */
export function truncateWal(): boolean {
  return database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
}

export function close(): void {
  database.close();
}
