import type { Database } from 'better-sqlite3';
import { type NewRecord, NO_STREAM, type Position } from '../event-log.js';
import { FORMAT, formatOf } from './database.js';
import { compressed } from './rows.js';

export type Write = { stream: string } & (
  | { kind: 'append'; expectedRevision: number; records: NewRecord[] }
  | { kind: 'erase' }
  | { kind: 'truncate' | 'start'; revision: number }
);

/** An append gives its last record's position. */
export type Outcome = Position | 'done' | 'wrong revision' | 'erased';

/** Gives the function that commits a group of writes with one sync. A removal is only noted here, and blanked later. */
export function committerOf(database: Database): (writes: Write[]) => Outcome[] {
  const compresses = formatOf(database) === FORMAT;
  const number = (sql: string): ((stream: string) => number | null | undefined) => {
    const select = database.prepare<[string], number | null>(sql).pluck();
    return (stream) => select.get(stream);
  };
  const lastRevision = number('SELECT max(revision) FROM events WHERE stream = ?');
  const firstRevision = number('SELECT before_revision FROM truncated WHERE stream = ?');
  const isErased = number('SELECT 1 FROM erased WHERE stream = ?');
  const insert = database.prepare(
    'INSERT INTO events (stream, revision, type, id, metadata, data) VALUES (?, ?, ?, ?, ?, ?)',
  );
  const markErased = database.prepare('INSERT INTO erased VALUES (?)');
  const markTruncated = database.prepare(
    'REPLACE INTO truncated VALUES (?, ?, coalesce((SELECT seq FROM sqlite_sequence), 0))',
  );
  const forgetTruncated = database.prepare('DELETE FROM truncated WHERE stream = ?');
  const markRemoving = database.prepare('REPLACE INTO removing VALUES (?, ?)');

  function append(stream: string, expectedRevision: number, records: NewRecord[]): Outcome {
    let revision = lastRevision(stream) ?? NO_STREAM + (firstRevision(stream) ?? 0);
    if (revision !== expectedRevision) return 'wrong revision';
    let position = 0;
    for (const { type, id, metadata, data } of records) {
      const stored = compresses ? compressed(data) : data;
      position = Number(insert.run(stream, ++revision, type, id, metadata, stored).lastInsertRowid);
    }
    return position;
  }

  function perform(write: Write): Outcome {
    const { stream } = write;
    if (isErased(stream)) return 'erased';
    switch (write.kind) {
      case 'append':
        return append(stream, write.expectedRevision, write.records);
      case 'start':
        if (lastRevision(stream) !== null) return 'wrong revision';
        markTruncated.run(stream, write.revision);
        return 'done';
      case 'truncate':
        if (write.revision <= (firstRevision(stream) ?? 0)) return 'done';
        markTruncated.run(stream, write.revision);
        markRemoving.run(stream, write.revision);
        return 'done';
      case 'erase':
        markErased.run(stream);
        forgetTruncated.run(stream);
        markRemoving.run(stream, Number.MAX_SAFE_INTEGER);
        return 'done';
    }
  }

  const commit = database.transaction((writes: Write[]) => writes.map(perform));
  return (writes) => commit.immediate(writes);
}
