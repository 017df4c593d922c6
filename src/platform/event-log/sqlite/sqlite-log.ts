import { mkdirSync } from 'node:fs';
import { EventEmitter, once } from 'node:events';
import type { Database, Statement } from 'better-sqlite3';
import { batched, coalesced } from '../../concurrency/batched.js';
import { messageOf, Unavailable } from '../../primitives/problems.js';
import { Threads } from '../../workers/threads.js';
import {
  assertFitsOneAppend,
  EventLog,
  type LogPage,
  type LogRecord,
  needsTruncating,
  type NewRecord,
  PAGE_BYTES,
  type Position,
  StreamErased,
  WrongRevision,
} from '../event-log.js';
import { logFile, openDatabase } from './database.js';
import type { Outcome, Write } from './writer.js';
import { isCorruption } from '../../primitives/sqlite-errors.js';
import { logger } from '../../telemetry/logger.js';

/** How many positions one page scans, so that a read which skips most records still returns quickly. */
const PAGE_POSITIONS = 2000;

/* eslint-disable @typescript-eslint/require-await -- Reads are synchronous, but their errors must be rejections. */

/** The embedded log: one SQLite file, for one process. It reads on the main thread and writes in a worker thread. */
export class SqliteLog extends EventLog {
  readonly shared = false;
  readonly reachable = true;
  private readonly database: Database;
  private readonly writer: Threads;
  private readonly commits = new EventEmitter();
  private readonly selectStream: Statement<[string, number, number], LogRecord>;
  private readonly selectAll: Statement<[Position, Position, string], LogRecord>;
  private readonly selectBack: Statement<[Position, Position, string], LogRecord>;
  private readonly selectHead: Statement<[], Position>;
  private readonly selectErased: Statement<[string]>;

  constructor(folder: string) {
    super();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = logFile(folder);
    this.database = this.reportingDamage(() => openDatabase(file));
    this.selectStream = this.database.prepare(
      'SELECT * FROM events WHERE stream = ? AND revision >= ? ORDER BY revision LIMIT ?',
    );
    const range = `SELECT * FROM events WHERE position > ? AND position <= ? AND stream != ''
       AND type NOT IN (SELECT value FROM json_each(?)) ORDER BY position`;
    this.selectAll = this.database.prepare(range);
    this.selectBack = this.database.prepare(`${range} DESC`);
    this.selectHead = this.database.prepare<[], Position>('SELECT seq FROM sqlite_sequence').pluck();
    this.selectErased = this.database.prepare('SELECT 1 FROM erased WHERE stream = ?');
    this.writer = new Threads({
      filename: new URL('./writer.js', import.meta.url).href,
      workerData: file,
      minThreads: 1,
      maxThreads: 1,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
  }

  /** Writes that arrive during one commit share the next, and so one sync of the disk. */
  private readonly commit = batched(async (writes: readonly Write[]) => {
    try {
      return (await this.writer.run(writes, { name: 'write' })) as Outcome[];
    } catch (cause) {
      if (isCorruption(cause)) throw this.damaged(cause);
      throw new Unavailable(`The event log cannot be written: ${messageOf(cause)}`, { cause });
    } finally {
      this.commits.emit('commit');
    }
  });

  private readonly truncateWal = coalesced(() => this.writer.run(null, { name: 'truncateWal' }));

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    const outcome = await this.commit({ stream, expectedRevision, records });
    if (typeof outcome === 'number') return outcome;
    throw outcome === 'erased' ? new StreamErased() : new WrongRevision();
  }

  async readStream(stream: string, from: number, limit: number): Promise<LogRecord[]> {
    // Erased rows are kept with an empty stream name, and must not be read as a stream.
    const records = stream === '' ? [] : this.reportingDamage(() => this.selectStream.all(stream, from, limit));
    if (records.length === 0 && this.selectErased.get(stream)) throw new StreamErased();
    return records;
  }

  async readAll(after: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const end = Math.max(after, Math.min(this.lastPosition(), after + PAGE_POSITIONS));
    return this.reportingDamage(() => pageOf(this.selectAll.iterate(after, end, JSON.stringify([...skip])), end));
  }

  async readBack(before: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const last = Math.min(this.lastPosition(), before - 1);
    const after = Math.max(0, last - PAGE_POSITIONS);
    return this.reportingDamage(() =>
      pageOf(this.selectBack.iterate(after, last, JSON.stringify([...skip])), after === 0 ? 0 : after + 1),
    );
  }

  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    for (let position = after; !signal.aborted;) {
      if (this.lastPosition() > position) {
        const page = await this.readAll(position);
        position = page.position;
        yield page;
      } else {
        await once(this.commits, 'commit', { signal }).catch(() => undefined);
      }
    }
  }

  async head(): Promise<Position> {
    return this.lastPosition();
  }

  async erase(stream: string): Promise<void> {
    await this.remove({ erase: stream });
  }

  async truncate(stream: string, beforeRevision: number): Promise<void> {
    if (await needsTruncating(this, stream, beforeRevision)) await this.remove({ truncate: stream, beforeRevision });
  }

  async close(): Promise<void> {
    await this.writer.run(null, { name: 'close' });
    await this.writer.destroy();
    this.database.close();
  }

  private async remove(removal: Write): Promise<void> {
    await this.commit(removal);
    if (!(await this.truncateWal()))
      throw new Unavailable('Another program is reading the event log, which delays erasing.');
  }

  private lastPosition(): Position {
    return this.selectHead.get() ?? 0;
  }

  private reportingDamage<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (cause) {
      throw isCorruption(cause) ? this.damaged(cause) : cause;
    }
  }

  private damaged(cause: unknown): Unavailable {
    if (this.damage) return this.damage;
    this.damage = new Unavailable(
      'The event log is damaged. Restore a backup, or save what can be read with `feedlog log export --salvage`.',
      { cause },
    );
    logger.error(`${this.damage.message} SQLite says: ${messageOf(cause)}`);
    return this.damage;
  }
}

/** Takes rows until the page is full. A page that takes them all reaches `end`. */
function pageOf(rows: Iterable<LogRecord>, end: Position): LogPage {
  const records: LogRecord[] = [];
  let bytes = 0;
  for (const record of rows) {
    records.push(record);
    bytes += record.data.length;
    if (bytes >= PAGE_BYTES) return { records, position: record.position };
  }
  return { records, position: end };
}
