import { EventEmitter, once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { batched, coalesced } from '../../concurrency/batched.js';
import { messageOf, Unavailable } from '../../primitives/problems.js';
import { isCorruption } from '../../primitives/sqlite-errors.js';
import { logger } from '../../telemetry/logger.js';
import { Threads } from '../../workers/threads.js';
import {
  assertFitsOneAppend,
  EventLog,
  type LogPage,
  type LogRecord,
  needsTruncating,
  type NewRecord,
  type Position,
  StreamErased,
  WrongRevision,
} from '../event-log.js';
import { logFile } from './database.js';
import { Reader } from './reader.js';
import type * as writer from './writer.js';
import type { Outcome, Write } from './writes.js';

/** The embedded log: one SQLite file, for one process. It reads on the main thread and writes in a worker thread. */
export class SqliteLog extends EventLog {
  readonly shared = false;
  readonly reachable = true;
  private readonly file: string;
  private readonly writer: Threads;
  private readonly commits = new EventEmitter();
  private reader?: Reader;
  /** Set for the moment in which a compacted copy takes the file's place. It never rejects. */
  private replacing?: Promise<unknown>;

  constructor(folder: string) {
    super();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.file = logFile(folder);
    this.reader = this.reportingDamage(() => new Reader(this.file));
    // An export runs beside the server and must not have a writer, so the thread starts with the first write.
    this.writer = new Threads({
      filename: new URL('./writer.js', import.meta.url).href,
      workerData: this.file,
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: Infinity,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
  }

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    return unlessRefused(await this.commit({ kind: 'append', stream, expectedRevision, records })) as Position;
  }

  async startAt(stream: string, revision: number): Promise<void> {
    unlessRefused(await this.commit({ kind: 'start', stream, revision }));
  }

  readStream(stream: string, from: number, limit: number): Promise<LogRecord[]> {
    return this.read((reader) => reader.readStream(stream, from, limit));
  }

  readAll(after: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    return this.read((reader) => reader.readAll(after, skip));
  }

  readBack(before: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    return this.read((reader) => reader.readBack(before, skip));
  }

  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    for (let position = after; !signal.aborted;) {
      // The wait for a commit begins in the same turn as the look at the head, so that no commit falls between them.
      const page = await this.read<LogPage | undefined>((reader) =>
        reader.head() > position ? reader.readAll(position, new Set()) : this.nextCommit(position, signal),
      );
      if (!page) continue;
      position = page.position;
      yield page;
    }
  }

  head(): Promise<Position> {
    return this.read((reader) => reader.head());
  }

  async erase(stream: string): Promise<void> {
    await this.commit({ kind: 'erase', stream });
    await this.blankRemoved();
  }

  async truncate(stream: string, beforeRevision: number): Promise<void> {
    if (!(await needsTruncating(this, stream, beforeRevision))) return;
    await this.commit({ kind: 'truncate', stream, revision: beforeRevision });
    await this.blankRemoved();
  }

  truncatedSince(position: Position): Promise<Map<string, number>> {
    return this.read((reader) => reader.truncatedSince(position));
  }

  /** Compacts the file if that is due. Appends go on between the steps. */
  async reclaimSpace(signal: AbortSignal): Promise<void> {
    if (await this.read((reader) => reader.hasRowsToBlank())) await this.blankRemoved();
    if (this.damage || !(await this.read((reader) => reader.needsCompacting()))) return;
    while (!(await this.inWriter('copyStep'))) if (signal.aborted) return;

    const megabytes = (): Promise<number> => this.read((reader) => Math.ceil(reader.fileBytes() / 1e6));
    const before = await megabytes();
    this.closeReader();
    const replaced = this.inWriter('replaceFile');
    this.replacing = Promise.allSettled([replaced]).then(() => (this.replacing = undefined));
    if (await replaced) logger.info(`Compacted the event log from ${before} MB to ${await megabytes()} MB`);
  }

  async close(): Promise<void> {
    if (this.writer.threads.length > 0) await this.inWriter('close');
    await this.writer.destroy();
    this.reader?.close();
  }

  /** Writes that arrive during one commit share the next, and so one sync of the disk. */
  private readonly commit = batched(async (writes: readonly Write[]) => {
    let outcomes: Outcome[] = [];
    try {
      return (outcomes = (await this.writing(this.writer.run(writes, { name: 'write' }))) as Outcome[]);
    } finally {
      this.commits.emit('commit', appendedBy(writes, outcomes));
    }
  });

  /** Takes erased and truncated records out of the files, in steps between which appends go on. */
  private readonly blankRemoved = coalesced(async () => {
    while (!(await this.writing(this.inWriter('blankStep'))));
    if (!(await this.inWriter('truncateWal')))
      throw new Unavailable('Another program is reading the event log, which delays erasing.');
  });

  /** Gives the commit's records if they follow directly on `after`, which saves reading and inflating them again. */
  private async nextCommit(after: Position, signal: AbortSignal): Promise<LogPage | undefined> {
    const [records = []] = (await once(this.commits, 'commit', { signal }).catch(() => [])) as [LogRecord[]?];
    return records[0]?.position === after + 1 ? { records, position: after + records.length } : undefined;
  }

  private inWriter<Name extends keyof typeof writer>(name: Name): Promise<ReturnType<(typeof writer)[Name]>> {
    return this.writer.run(null, { name }) as Promise<ReturnType<(typeof writer)[Name]>>;
  }

  private async writing<Result>(write: Promise<Result>): Promise<Result> {
    try {
      return await write;
    } catch (cause) {
      if (isCorruption(cause)) throw this.damaged(cause);
      throw new Unavailable(`The event log cannot be written: ${messageOf(cause)}`, { cause });
    }
  }

  private async read<Result>(use: (reader: Reader) => Result | Promise<Result>): Promise<Result> {
    while (this.replacing) await this.replacing;
    return this.reportingDamage(() => use((this.reader ??= new Reader(this.file))));
  }

  private closeReader(): void {
    this.reader?.close();
    this.reader = undefined;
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

/** The records that a commit has appended. Their positions are consecutive. */
function appendedBy(writes: readonly Write[], outcomes: Outcome[]): LogRecord[] {
  return writes.flatMap((write, index) => {
    const last = outcomes[index];
    if (write.kind !== 'append' || typeof last !== 'number') return [];
    const { stream, expectedRevision, records } = write;
    const first = last - records.length + 1;
    return records.map(({ id, type, metadata, data }, offset) => {
      return { position: first + offset, stream, revision: expectedRevision + 1 + offset, type, id, metadata, data };
    });
  });
}

function unlessRefused(outcome: Outcome): Position | 'done' {
  if (outcome === 'erased') throw new StreamErased();
  if (outcome === 'wrong revision') throw new WrongRevision();
  return outcome;
}
