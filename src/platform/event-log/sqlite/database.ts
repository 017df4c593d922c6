import { statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';

/**
 * The format of new files, kept in SQLite's `user_version`. Format 1, whose files have 0 there, cannot hold compressed
 * data. Such a file is used as it is until a compaction rewrites it, since altering its table would read all of it.
 */
export const FORMAT = 2;

// `data` comes last, so that a scan which skips a record by its type never reads that record's overflow pages.
const FIRST_TABLES = `
  CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    stream TEXT NOT NULL,
    revision INTEGER NOT NULL,
    type TEXT NOT NULL,
    id TEXT NOT NULL,
    metadata TEXT NOT NULL,
    data ANY NOT NULL,
    UNIQUE (stream, revision)
  ) STRICT;
  CREATE TABLE IF NOT EXISTS erased (stream TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT};`;

/** A file of format 1 gets these when it is first opened. */
const REMOVAL_TABLES = `
  CREATE TABLE IF NOT EXISTS truncated (
    stream TEXT PRIMARY KEY,
    before_revision INTEGER NOT NULL,
    head INTEGER NOT NULL -- The log's last position at the time.
  ) STRICT, WITHOUT ROWID;
  -- Erased and truncated records that are yet to be blanked.
  CREATE TABLE IF NOT EXISTS removing (stream TEXT PRIMARY KEY, before_revision INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  -- One row: the size of all that has been blanked in this file.
  CREATE TABLE IF NOT EXISTS blanked (id INTEGER PRIMARY KEY, bytes INTEGER NOT NULL) STRICT;`;

export function logFile(folder: string): string {
  return join(folder, 'events.sqlite');
}

/** Opens a log's file, and makes its tables if they are missing. */
export function openDatabase(file: string): Database.Database {
  const inode = (): bigint | undefined => statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
  const expected = inode();
  const database = new Database(file);
  try {
    prepare(database);
    // A compaction never replaces a file that is in use, but may have done so just before the first read.
    if (inode() === expected) return database;
  } catch (error) {
    database.close();
    throw error;
  }
  database.close();
  return openDatabase(file);
}

/** Throws if a newer Feedlog wrote the file. */
export function formatOf(database: Database.Database): number {
  const format = (database.pragma('user_version', { simple: true }) as number) || 1;
  if (format <= FORMAT) return format;
  throw new Error(
    `The event log ${database.name} has format ${format}, which takes a newer Feedlog. This one reads up to format ${FORMAT}.`,
  );
}

export function hasTable(database: Database.Database, name: string): boolean {
  return database.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name) !== undefined;
}

function prepare(database: Database.Database): void {
  // Feed entries are a few kilobytes each, and would leave a third of each default 4 KB page empty.
  database.pragma('page_size = 16384');
  formatOf(database);
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = FULL');
  database.pragma('secure_delete = ON');
  database.pragma('cache_size = -4096');
  database.pragma('journal_size_limit = 33554432');
  if (!hasTable(database, 'events')) database.transaction(() => database.exec(FIRST_TABLES)).immediate();
  database.exec(REMOVAL_TABLES);
}
