// The only writer of the search files. It runs in a thread of its own.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import type { Position } from '../../platform/event-log/event-log.js';
import type { Ranges } from '../../platform/primitives/ranges.js';
import { WordPurge } from './word-purge.js';
import { columnsOf, type EntryWords } from './language/fields.js';
import { withPlainErrors } from '../../platform/primitives/sqlite-errors.js';

/** Private feeds have a table of their own, because erasing words means writing their whole table anew. */
const TABLES = ['shared', 'private'] as const;
export type Table = (typeof TABLES)[number];
export type FeedKind = Table | 'erased';

/** Private words go at once. Purging the shared table, which is the large one, takes at most 2% of the time. */
const PURGE_REST_FACTORS: Record<Table, number> = { shared: 50, private: 1 };

/** FTS5 would merge a megabyte at a time, which a search waits for. So each batch merges a page for this much text. */
const CHARACTERS_PER_MERGED_PAGE = 1000;
const LEAST_MERGED_PAGES = 16;

export interface IndexCheckpoint {
  log: string;
  position: Position;
  /** The last event applied. If a restored log lacks it, the file holds events that the log does not. */
  last?: { stream: string; revision: number; id: string };
}

/** Where in its feed's stream an entry's latest version is, its full text and its tags. A row is only ever written whole. */
export interface EntryRevisions {
  /** 0 while a replay of a truncated stream has met only the full text. */
  version: number;
  fullText: number | null;
  /** Of its latest `EntryDescribed`. */
  details: number | null;
}

export interface IndexedEntry extends EntryRevisions {
  id: number;
  feed: number;
  /** Missing if the log does not have the entry's version. */
  text?: EntryWords;
}

export interface Batch {
  file: string;
  mark: IndexCheckpoint;
  feeds: [feed: number, kind: FeedKind][];
  /** By rising id, since FTS5 starts a new segment whenever an id falls. */
  entries: IndexedEntry[];
  /** The ids of entries that are gone for good. */
  removed: Ranges;
}

const databases = new Map<string, Database.Database>();
const purges = new Map<string, Record<Table, WordPurge>>();

function connect(file: string): Database.Database {
  const known = databases.get(file);
  if (known) return known;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new Database(file);
  databases.set(file, database);
  database.pragma('auto_vacuum = FULL');
  database.pragma('journal_mode = WAL');
  // A power cut may lose the last batches, and the stored checkpoint with them, so they are applied again.
  database.pragma('synchronous = NORMAL');
  database.pragma('secure_delete = ON');
  database.pragma('cache_size = -4096');
  database.pragma('wal_autocheckpoint = 500');
  database.pragma('journal_size_limit = 4194304');
  // A purge may look at a file before `reset` has created the index in it.
  database.exec('CREATE TABLE IF NOT EXISTS unpurged (name TEXT PRIMARY KEY, deletions INTEGER NOT NULL) STRICT');
  const purgeOf = (table: Table): WordPurge => new WordPurge(database, table, PURGE_REST_FACTORS[table]);
  purges.set(file, { shared: purgeOf('shared'), private: purgeOf('private') });
  return database;
}

function create(database: Database.Database): void {
  for (const table of TABLES) {
    database.exec(`
      CREATE VIRTUAL TABLE ${table} USING fts5(text, title, content='', contentless_delete=1, tokenize='ascii');
      INSERT INTO ${table} (${table}, rank)
        VALUES ('hashsize', 8388608), ('automerge', 0), ('usermerge', 16), ('crisismerge', 64);
    `);
  }
  database.exec(`
    CREATE TABLE shared_feeds (feed INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE private_feeds (feed INTEGER PRIMARY KEY, erased INTEGER NOT NULL) STRICT;
    CREATE TABLE parts (id INTEGER PRIMARY KEY, version INTEGER NOT NULL, fullText INTEGER, details INTEGER) STRICT;
    CREATE TABLE mark (id INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT;
  `);
}

/** How far a file has got. Undefined if it is missing, empty or damaged. */
export function checkpointOf(file: string): IndexCheckpoint | undefined {
  try {
    return JSON.parse(connect(file).prepare('SELECT json FROM mark').pluck().get() as string) as IndexCheckpoint;
  } catch {
    return undefined;
  }
}

/** Puts an empty index in a file's place. */
export function reset(file: string): void {
  remove(file);
  create(connect(file));
}

export function revisionsOf({ file, ids }: { file: string; ids: number[] }): (EntryRevisions | undefined)[] {
  const select = connect(file).prepare<[number], EntryRevisions>(
    'SELECT version, fullText, details FROM parts WHERE id = ?',
  );
  return withPlainErrors(() => ids.map((id) => select.get(id)));
}

/** Those of `feeds` of which the file does not know whether they are private. */
export function unknownFeeds({ file, feeds }: { file: string; feeds: number[] }): number[] {
  const select = connect(file).prepare<[string], number>(
    'SELECT value FROM json_each(?) WHERE value NOT IN shared_feeds AND value NOT IN (SELECT feed FROM private_feeds)',
  );
  return withPlainErrors(() => select.pluck().all(JSON.stringify(feeds)));
}

export function apply({ file, mark, feeds, entries, removed }: Batch): void {
  const database = connect(file);
  const noteFeed: Record<FeedKind, Database.Statement> = {
    shared: database.prepare('INSERT OR IGNORE INTO shared_feeds VALUES (?)'),
    private: database.prepare('INSERT OR IGNORE INTO private_feeds VALUES (?, 0)'),
    erased: database.prepare('REPLACE INTO private_feeds VALUES (?, 1)'),
  };
  const isErased = database.prepare<[number], 0 | 1>('SELECT erased FROM private_feeds WHERE feed = ?').pluck();
  const setParts = database.prepare('REPLACE INTO parts VALUES (?, ?, ?, ?)');
  const insertInto = (table: Table): Database.Statement =>
    database.prepare(`INSERT OR REPLACE INTO ${table} (rowid, text, title) VALUES (?, ?, ?)`);
  const insert = { shared: insertInto('shared'), private: insertInto('private') };
  const added = { shared: 0, private: 0 };

  const write = database.transaction(() => {
    for (const [feed, kind] of feeds) noteFeed[kind].run(feed);
    for (const { id, feed, text, version, fullText, details } of entries) {
      // A poll that was under way can bring entries after their feed is erased.
      const gone = isErased.get(feed);
      if (gone) continue;
      setParts.run(id, version, fullText, details);
      if (!text) continue;
      const [words, title] = columnsOf(text);
      const table = gone === undefined ? 'shared' : 'private';
      insert[table].run(BigInt(id), words, title);
      added[table] += words.length + title.length;
    }
    for (const table of TABLES) if (added[table] > 0) merge(database, table, added[table]);
    for (const table of deleteEntries(database, removed)) purges.get(file)?.[table].noteDeletion();
    database.prepare('REPLACE INTO mark VALUES (1, ?)').run(JSON.stringify(mark));
  });
  withPlainErrors(write);
}

/** Takes a step of each purge that is due. Gives the milliseconds until the next is, or Infinity. */
export function purgeStep(): number {
  const all = [...purges.values()].flatMap((tables) => Object.values(tables));
  return withPlainErrors(() => Math.min(...all.map((purge) => purge.step())));
}

function merge(database: Database.Database, table: Table, characters: number): void {
  const pages = LEAST_MERGED_PAGES + Math.ceil(characters / CHARACTERS_PER_MERGED_PAGE);
  database.exec(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', ${pages})`);
}

/** Gives the tables that lost rows. */
function deleteEntries(database: Database.Database, ids: Ranges): Table[] {
  if (ids.length === 0) return [];
  const deleteFrom = (table: Table | 'parts'): boolean => {
    const statement = database.prepare(`DELETE FROM ${table} WHERE rowid BETWEEN ? AND ?`);
    return ids.reduce((sum, [from, to]) => sum + statement.run(BigInt(from), BigInt(to)).changes, 0) > 0;
  };
  return deleteFrom('parts') ? TABLES.filter(deleteFrom) : [];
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
  purges.delete(file);
  for (const suffix of ['-wal', '-shm', '']) rmSync(file + suffix, { force: true });
}

export function close(): void {
  for (const database of databases.values()) database.close();
}
