import { closeSync, fsyncSync, openSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database } from 'better-sqlite3';
import type { Position } from '../event-log.js';
import { blank, type SizedRow, STEP, takeStep } from './blanking.js';
import { openDatabase } from './database.js';
import { compressed, type Row } from './rows.js';

/** The copy is given up before it takes the room that appends need. */
const RESERVED_DISK_BYTES = 64 * 1024 * 1024;

/** Deletes a copy that was not finished. No erasure would reach it. */
export function deleteCopyOf(file: string): void {
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(copyOf(file) + suffix, { force: true });
}

/**
 * A new file with the log's records at the same positions, compressed, and without its blanked rows. It is filled in steps
 * while the log is in use, and counts for nothing until one rename puts it in the log's place.
 */
export class CompactedCopy {
  private readonly copy: Database;
  private copiedUpTo: Position = 0;
  private erasedUpTo = '';

  constructor(private readonly file: string) {
    deleteCopyOf(file);
    this.copy = openDatabase(copyOf(file));
    // A crash discards the copy, so it needs no journal on disk. Each step is synced, so that the last has little to sync.
    this.copy.pragma('journal_mode = MEMORY');
  }

  /** Copies one step. True if the copy has caught up with the log. */
  advance(log: Database): boolean {
    const { bavail, bsize } = statfsSync(dirname(this.file));
    if (bavail * bsize < RESERVED_DISK_BYTES)
      throw new Error('The disk has no room for a compacted copy of the event log.');
    return this.copy.transaction(() => this.copyErased(log) && this.copyRows(log))();
  }

  /** Repeats what was done to the log, whose rows may have been copied already. */
  blank(rows: SizedRow[]): void {
    this.copy.transaction(() => blank(this.copy, rows))();
  }

  markErased(streams: string[]): void {
    const insert = this.copy.prepare('INSERT OR IGNORE INTO erased VALUES (?)');
    this.copy.transaction(() => streams.forEach((stream) => insert.run(stream)))();
  }

  /** Makes the copy equal to the log. */
  complete(log: Database): void {
    while (!this.advance(log));
    this.copy.transaction(() => {
      // `sqlite_sequence` keeps the positions of the last records from being used again, if those were removed.
      for (const [table, values] of Object.entries({
        truncated: '?, ?, ?',
        removing: '?, ?',
        sqlite_sequence: '?, ?',
      })) {
        this.copy.exec(`DELETE FROM ${table}`);
        const insert = this.copy.prepare(`INSERT INTO ${table} VALUES (${values})`);
        for (const row of log.prepare(`SELECT * FROM ${table}`).raw().safeIntegers().iterate()) insert.run(row);
      }
    })();
  }

  /** The log's file must be closed. */
  replaceLog(): void {
    this.copy.pragma('journal_mode = WAL');
    this.copy.close();
    renameSync(copyOf(this.file), this.file);
    // If a power cut undid the rename, later appends would be lost. Windows cannot sync a folder.
    if (process.platform === 'win32') return;
    const folder = openSync(dirname(this.file), 'r');
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }

  discard(): void {
    this.copy.close();
    deleteCopyOf(this.file);
  }

  private copyErased(log: Database): boolean {
    const select = log.prepare<[string, number], string>(
      'SELECT stream FROM erased WHERE stream > ? ORDER BY stream LIMIT ?',
    );
    const streams = select.pluck().all(this.erasedUpTo, STEP.rows);
    this.markErased(streams);
    this.erasedUpTo = streams.at(-1) ?? this.erasedUpTo;
    return streams.length < STEP.rows;
  }

  private copyRows(log: Database): boolean {
    const select = log.prepare<[Position], Row>('SELECT * FROM events WHERE position > ? ORDER BY position');
    const insert = this.copy.prepare('INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)');
    for (const row of takeStep(select.iterate(this.copiedUpTo), ({ data }) => data.length)) {
      const { position, stream, revision, type, id, metadata, data } = row;
      if (stream !== '') insert.run(position, stream, revision, type, id, metadata, compressed(data));
      this.copiedUpTo = position;
    }
    return select.get(this.copiedUpTo) === undefined;
  }
}

function copyOf(file: string): string {
  return `${file}.compacting`;
}
