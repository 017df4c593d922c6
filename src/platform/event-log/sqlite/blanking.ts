import type { Database } from 'better-sqlite3';
import type { Position } from '../event-log.js';

/** A row's share of its page and of the index, besides its text. */
const ROW_OVERHEAD_BYTES = 100;

/** Appends wait for a step of blanking or compaction, so each step stops at either limit. */
export const STEP = { rows: 2000, bytes: 2 * 1024 * 1024 };

export interface SizedRow {
  position: Position;
  bytes: number;
}

/**
 * Removes records by emptying their rows. A delete makes SQLite move other rows between pages, which leaves copies that
 * `secure_delete` misses when those rows are removed later. A row that shrinks stays put, and its old bytes are zeroed.
 */
export function blank(database: Database, rows: SizedRow[]): void {
  const empty = database.prepare(
    "UPDATE events SET stream = '', revision = position, type = '', id = '', metadata = '', data = '' WHERE position = ?",
  );
  let total = 0;
  for (const { position, bytes } of rows) total += empty.run(position).changes * (bytes + ROW_OVERHEAD_BYTES);
  database
    .prepare('INSERT INTO blanked VALUES (1, ?) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes')
    .run(total);
}

/** Blanks the next step of what the table `removing` lists. Gives those rows, which are none when all are done. */
export function blankNext(database: Database): SizedRow[] {
  const pending = database.prepare<[], SizedRow>(`
    SELECT position, octet_length(metadata) + octet_length(data) AS bytes FROM removing
    CROSS JOIN events ON events.stream = removing.stream AND revision < before_revision`);
  const rows = takeStep(pending.iterate(), ({ bytes }) => bytes);
  if (rows.length > 0) blank(database, rows);
  database.exec(`
    DELETE FROM removing WHERE NOT EXISTS
      (SELECT 1 FROM events WHERE events.stream = removing.stream AND revision < before_revision)`);
  return rows;
}

export function takeStep<Item>(items: Iterable<Item>, bytesOf: (item: Item) => number): Item[] {
  const taken: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    if (taken.push(item) >= STEP.rows || (bytes += bytesOf(item)) >= STEP.bytes) break;
  }
  return taken;
}
