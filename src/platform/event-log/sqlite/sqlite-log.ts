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

const PAGE_POSITIONS = 2000;

/* eslint-disable @typescript-eslint/require-await -- SQLite reads at once, and the port promises rejections, not throws. */

/** The embedded log: one SQLite file, for one process. */
export class SqliteLog extends EventLog {
  readonly shared = false;
  readonly reachable = true;
  private readonly database: Database;
  private readonly writer: Threads;
  private readonly commits = new EventEmitter();
  /** What the last commit appended, which spares a follower that keeps up from reading it back. */
  private latest: LogRecord[] = [];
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

  private readonly commit = batched(async (writes: readonly Write[]) => {
    try {
      const outcomes = (await this.writer.run(writes, { name: 'write' })) as Outcome[];
      this.latest = appended(writes, outcomes);
      return outcomes;
    } catch (cause) {
      this.latest = [];
      if (isCorruption(cause)) throw this.damaged(cause);
      throw new Unavailable(`The event log cannot be written: ${messageOf(cause)}`, { cause });
    } finally {
      this.commits.emit('commit');
    }
  });

  private readonly flush = coalesced(() => this.writer.run(null, { name: 'flush' }));

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    const outcome = await this.commit({ stream, expectedRevision, records });
    if (typeof outcome === 'number') return outcome;
    throw outcome === 'erased' ? new StreamErased() : new WrongRevision();
  }

  async readStream(stream: string, from: number, limit: number): Promise<LogRecord[]> {
    // The rows that erasing blanked have the empty name.
    const records = stream === '' ? [] : this.reportingDamage(() => this.selectStream.all(stream, from, limit));
    if (records.length === 0 && this.selectErased.get(stream)) throw new StreamErased();
    return records;
  }

  async readAll(after: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const end = Math.max(after, Math.min(this.selectHead.get() ?? 0, after + PAGE_POSITIONS));
    return this.reportingDamage(() => pageOf(this.selectAll.iterate(after, end, JSON.stringify([...skip])), end));
  }

  async readBack(before: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const last = Math.min(this.selectHead.get() ?? 0, before - 1);
    const after = Math.max(0, last - PAGE_POSITIONS);
    return this.reportingDamage(() =>
      pageOf(this.selectBack.iterate(after, last, JSON.stringify([...skip])), after && after + 1),
    );
  }

  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    for (let position = after; !signal.aborted;) {
      const { latest } = this;
      if (latest[0]?.position === position + 1) {
        position += latest.length;
        yield { records: latest, position };
      } else if (position !== latest.at(-1)?.position && (this.selectHead.get() ?? 0) > position) {
        const page = await this.readAll(position);
        position = page.position;
        yield page;
      } else {
        await once(this.commits, 'commit', { signal }).catch(() => undefined);
      }
    }
  }

  async head(): Promise<Position> {
    return this.selectHead.get() ?? 0;
  }

  async erase(stream: string): Promise<void> {
    await this.commit({ erase: stream });
    if (!(await this.flush())) throw new Unavailable('Another program is reading the event log, which delays erasing.');
  }

  async close(): Promise<void> {
    await this.writer.run(null, { name: 'close' });
    await this.writer.destroy();
    this.database.close();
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

function appended(writes: readonly Write[], outcomes: Outcome[]): LogRecord[] {
  return writes.flatMap((write, index) => {
    const last = outcomes[index];
    if ('erase' in write || typeof last !== 'number') return [];
    const { stream, expectedRevision, records } = write;
    return records.map(({ id, type, data, metadata }, at) => {
      const [revision, position] = [expectedRevision + 1 + at, last - records.length + 1 + at];
      return { id, type, data, metadata, stream, revision, position };
    });
  });
}

function pageOf(found: Iterable<LogRecord>, end: Position): LogPage {
  const records: LogRecord[] = [];
  let bytes = 0;
  for (const record of found) {
    records.push(record);
    if ((bytes += record.data.length) >= PAGE_BYTES) return { records, position: record.position };
  }
  return { records, position: end };
}
