import type { Database, Statement } from 'better-sqlite3';
import { type LogPage, type LogRecord, PAGE_BYTES, type Position, StreamErased } from '../event-log.js';
import { FORMAT, formatOf, openDatabase } from './database.js';
import { recordOf, type Row } from './rows.js';

/** How many positions one page scans, so that a read which skips most records still returns quickly. */
const PAGE_POSITIONS = 2000;
/** A compaction copies all that is kept, so it waits until a good part of the file has been removed. */
const COMPACT_FROM = { fraction: 0.25, bytes: 1024 * 1024 };

/** The main thread's connection to the embedded log. Its reads are those of `EventLog`. */
export class Reader {
  private readonly database: Database;
  private readonly selectStream: Statement<[{ stream: string; from: number; limit: number }], Row>;
  private readonly selectAll: Statement<[Position, Position, string], Row>;
  private readonly selectBack: Statement<[Position, Position, string], Row>;
  private readonly selectNext: Statement<[Position], Position | null>;
  private readonly selectPrevious: Statement<[Position], Position | null>;
  private readonly selectHead: Statement<[], Position>;
  private readonly selectErased: Statement<[string]>;

  constructor(file: string) {
    const database = (this.database = openDatabase(file));
    this.selectStream = database.prepare(`
      SELECT * FROM events WHERE stream = @stream
      AND revision >= max(@from, coalesce((SELECT before_revision FROM removing WHERE stream = @stream), 0))
      ORDER BY revision LIMIT @limit`);
    const range = `SELECT * FROM events WHERE position > ? AND position <= ? AND stream != ''
       AND type NOT IN (SELECT value FROM json_each(?)) ORDER BY position`;
    this.selectAll = database.prepare(range);
    this.selectBack = database.prepare(`${range} DESC`);
    this.selectNext = database
      .prepare<[Position], Position>('SELECT min(position) FROM events WHERE position > ?')
      .pluck();
    this.selectPrevious = database
      .prepare<[Position], Position>('SELECT max(position) FROM events WHERE position < ?')
      .pluck();
    this.selectHead = database.prepare<[], Position>('SELECT seq FROM sqlite_sequence').pluck();
    this.selectErased = database.prepare('SELECT 1 FROM erased WHERE stream = ?');
  }

  readStream(stream: string, from: number, limit: number): LogRecord[] {
    // Blanked rows have the empty stream name, and must not be read as a stream.
    const rows = stream === '' ? [] : this.selectStream.all({ stream, from, limit });
    if (rows.length === 0 && this.selectErased.get(stream)) throw new StreamErased();
    return rows.map(recordOf);
  }

  readAll(after: Position, skip: ReadonlySet<string>): LogPage {
    const head = this.head();
    // Compaction leaves long gaps between positions.
    const first = this.selectNext.get(after) ?? head;
    const end = Math.max(after, Math.min(head, first + PAGE_POSITIONS - 1));
    return pageOf(this.selectAll.iterate(after, end, JSON.stringify([...skip])), end);
  }

  readBack(before: Position, skip: ReadonlySet<string>): LogPage {
    const last = this.selectPrevious.get(before) ?? 0;
    const after = Math.max(0, last - PAGE_POSITIONS);
    return pageOf(this.selectBack.iterate(after, last, JSON.stringify([...skip])), after === 0 ? 0 : after + 1);
  }

  head(): Position {
    return this.selectHead.get() ?? 0;
  }

  truncatedSince(position: Position): Map<string, number> {
    const select = this.database.prepare<[Position], [string, number]>(
      'SELECT stream, before_revision FROM truncated WHERE head >= ?',
    );
    return new Map(select.raw().all(position));
  }

  hasRowsToBlank(): boolean {
    return this.database.prepare('SELECT 1 FROM removing').get() !== undefined;
  }

  needsCompacting(): boolean {
    const blanked = this.database.prepare<[], number>('SELECT bytes FROM blanked').pluck().get() ?? 0;
    const worthwhile = blanked >= Math.max(COMPACT_FROM.bytes, COMPACT_FROM.fraction * this.fileBytes());
    return worthwhile || formatOf(this.database) < FORMAT;
  }

  fileBytes(): number {
    const select = this.database.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size');
    return select.pluck().get() as number;
  }

  close(): void {
    this.database.close();
  }
}

/** Takes rows until the page is full. A page that takes them all reaches `end`. */
function pageOf(rows: Iterable<Row>, end: Position): LogPage {
  const records: LogRecord[] = [];
  let bytes = 0;
  for (const row of rows) {
    const record = recordOf(row);
    records.push(record);
    bytes += record.data.length;
    if (bytes >= PAGE_BYTES) return { records, position: record.position };
  }
  return { records, position: end };
}
