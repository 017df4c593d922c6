import { join } from 'node:path';
import Database from 'better-sqlite3';

export function logFile(folder: string): string {
  return join(folder, 'events.sqlite');
}

/** Opens the log's file, and makes its tables if they are missing. */
export function openDatabase(file: string): Database.Database {
  const database = new Database(file);
  // Feed entries are a few kilobytes each, and would leave a third of each default 4 KB page empty.
  database.pragma('page_size = 16384');
  database.pragma('journal_mode = WAL');
  database.pragma('synchronous = FULL');
  database.pragma('secure_delete = ON');
  database.pragma('cache_size = -4096');
  database.pragma('journal_size_limit = 33554432');
  // `data` comes last, so that a scan which skips a record by its type never reads that record's overflow pages.
  database.exec(`
    CREATE TABLE IF NOT EXISTS events (
      position INTEGER PRIMARY KEY AUTOINCREMENT,
      stream TEXT NOT NULL,
      revision INTEGER NOT NULL,
      type TEXT NOT NULL,
      id TEXT NOT NULL,
      metadata TEXT NOT NULL,
      data TEXT NOT NULL,
      UNIQUE (stream, revision)
    ) STRICT;
    CREATE TABLE IF NOT EXISTS erased (stream TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS truncated (
      stream TEXT PRIMARY KEY,
      before_revision INTEGER NOT NULL,
      head INTEGER NOT NULL -- The log's last position at the time.
    ) STRICT, WITHOUT ROWID;
  `);
  return database;
}
