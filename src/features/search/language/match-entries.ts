// Evaluates queries without the index. It blocks, so it runs in worker threads.
import Database from 'better-sqlite3';
import { type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import { columnsOf, type EntryWords } from './fields.js';
import { type Candidates, evaluate, type SearchQuery } from './query.js';

export interface EntryToMatch extends EntryWords {
  id: number;
  /** Its date in lists, in milliseconds. */
  sortKey: number;
}

/** For each query, the ids of the entries that a search would find. `entries` are by rising id. */
export function matchEntries(queries: Iterable<SearchQuery>, entries: EntryToMatch[]): Ranges[] {
  const database = new Database(':memory:');
  try {
    database.exec(`CREATE VIRTUAL TABLE entries USING fts5(text, title, content='', columnsize=0, tokenize='ascii')`);
    const insert = database.prepare('INSERT INTO entries (rowid, text, title) VALUES (?, ?, ?)');
    database.transaction(() => {
      for (const entry of entries) insert.run(BigInt(entry.id), ...columnsOf(entry));
    })();
    const select = database.prepare<[string], number>('SELECT rowid FROM entries(?)').pluck();
    const candidates: Candidates = {
      all: () => rangesOf(entries.map(({ id }) => id)),
      withTerms: ({ expression }) => rangesOf(select.all(expression)),
      datedIn: ({ from, to }) =>
        rangesOf(entries.flatMap(({ id, sortKey }) => (sortKey >= from && sortKey < to ? id : []))),
    };
    return Array.from(queries, (query) => evaluate(query, candidates));
  } finally {
    database.close();
  }
}
