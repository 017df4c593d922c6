// The only writer of the search files. It runs in a thread of its own.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import type { Position } from '../event-log/event-log.js';
import { htmlToText } from '../html/plain-text.js';
import { foldWords } from './words.js';

/** Private feeds have a table of their own, because erasing words means writing their whole table anew. */
export type Table = 'shared' | 'private';

export interface Mark {
  log: string;
  position: Position;
  /** The last event applied, by which to tell that the log still has the history that the file was built from. */
  last?: { stream: string; revision: number; id: string };
}

export interface IndexedEntry {
  id: number;
  feed: number;
  title: string;
  html: string;
}

export interface Batch {
  file: string;
  mark: Mark;
  privateFeeds: number[];
  /** By rising id, since FTS5 starts a new segment whenever an id falls. */
  entries: IndexedEntry[];
  erased: { feed: number; from: number; to: number }[];
}

const databases = new Map<string, Database.Database>();

function connect(file: string): Database.Database {
  const known = databases.get(file);
  if (known) return known;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new Database(file);
  databases.set(file, database);
  database.pragma('auto_vacuum = FULL');
  database.pragma('journal_mode = WAL');
  // A power cut may lose the last batches, and their mark with them, so they are applied again.
  database.pragma('synchronous = NORMAL');
  database.pragma('secure_delete = ON');
  database.pragma('cache_size = -4096');
  database.pragma('journal_size_limit = 4194304');
  return database;
}

function create(database: Database.Database): void {
  for (const table of ['shared', 'private'] satisfies Table[]) {
    database.exec(`
      CREATE VIRTUAL TABLE ${table} USING fts5(text, title, content='', contentless_delete=1, tokenize='ascii');
      INSERT INTO ${table} (${table}, rank) VALUES ('hashsize', 8388608), ('automerge', 8);
    `);
  }
  database.exec(`
    CREATE TABLE private_feeds (feed INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE mark (id INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT;
  `);
}

/** How far a file has got. Undefined if it is missing, empty or damaged. */
export function markOf(file: string): Mark | undefined {
  try {
    return JSON.parse(connect(file).prepare('SELECT json FROM mark').pluck().get() as string) as Mark;
  } catch {
    return undefined;
  }
}

/** Puts an empty index in a file's place. */
export function reset(file: string): void {
  remove(file);
  create(connect(file));
}

export function apply({ file, mark, privateFeeds, entries, erased }: Batch): void {
  const database = connect(file);
  const addPrivate = database.prepare('INSERT OR IGNORE INTO private_feeds VALUES (?)');
  const isPrivate = database.prepare('SELECT 1 FROM private_feeds WHERE feed = ?');
  const insertInto = (table: Table): Database.Statement =>
    database.prepare(`INSERT OR REPLACE INTO ${table} (rowid, text, title) VALUES (?, ?, ?)`);
  const [insertShared, insertPrivate] = [insertInto('shared'), insertInto('private')];
  const erase = database.prepare('DELETE FROM private WHERE rowid BETWEEN ? AND ?');

  const write = database.transaction(() => {
    for (const feed of privateFeeds) addPrivate.run(feed);
    for (const { id, feed, title, html } of entries) {
      (isPrivate.get(feed) ? insertPrivate : insertShared).run(
        BigInt(id),
        foldWords(htmlToText(html)),
        foldWords(title),
      );
    }
    // A deleted row is only marked as such. Its words stay until the segments that hold them are merged.
    const removed = erased.reduce((count, { from, to }) => count + erase.run(BigInt(from), BigInt(to)).changes, 0);
    if (removed > 0) database.exec(`INSERT INTO private (private) VALUES ('optimize')`);
    database.prepare('REPLACE INTO mark VALUES (1, ?)').run(JSON.stringify(mark));
  });
  try {
    write();
  } catch (error) {
    // A SqliteError loses its message on the way to the other thread.
    throw new Error(String(error));
  }
  if (erased.length > 0 && database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0) {
    throw new Error('A long search is in the way of erasing from the index.');
  }
}

/** Deletes every index in a folder but those to `keep`. */
export function prune({ folder, keep }: { folder: string; keep: string[] }): void {
  for (const name of readdirSync(folder)) {
    const file = join(folder, name.replace(/-(wal|shm)$/, ''));
    if (!keep.includes(file)) remove(file);
  }
}

function remove(file: string): void {
  databases.get(file)?.close();
  databases.delete(file);
  for (const suffix of ['-wal', '-shm', '']) rmSync(file + suffix, { force: true });
}

export function close(): void {
  for (const database of databases.values()) database.close();
}
