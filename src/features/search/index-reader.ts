// Answers searches, in threads that do nothing else, so that a search waits for neither the event loop nor indexing.
import Database from 'better-sqlite3';
import { atOrAfter, type Ranges } from '../../platform/primitives/ranges.js';
import type { Table } from './index-writer.js';
import { type EntryToMatch, matchEntries } from './language/match-entries.js';
import type { SearchTerms } from './language/query.js';
import { withPlainErrors } from '../../platform/primitives/sqlite-errors.js';

/** How many matches the first query reads. Most words have fewer. */
const FIRST_READ = 1024;
/** About as many matches as can be read in the time that it takes to start a query. */
const READ_AFTER_SKIP = 256;

export interface Lookup {
  file: string;
  /** Changes when a file is replaced by another of its name. */
  epoch: number;
  terms: SearchTerms;
  /** The ids to look among. */
  among: Record<Table, Ranges>;
}

type Select = Database.Statement<[expression: string, from: bigint, to: bigint, limit: number], string>;

let open: { key: string; database: Database.Database; selects: Record<Table, Select> } | undefined;

function selectsOf({ file, epoch }: Lookup): Record<Table, Select> {
  const key = `${epoch} ${file}`;
  if (open?.key === key) return open.selects;
  close();
  const database = new Database(file, { readonly: true });
  database.pragma('cache_size = -4096');
  // One JSON array crosses from SQLite several times as quickly as its rows would.
  const select = (table: Table): Select =>
    database
      .prepare<[string, bigint, bigint, number], string>(
        `SELECT json_group_array(rowid) FROM
           (SELECT rowid FROM ${table}(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?)`,
      )
      .pluck();
  open = { key, database, selects: { shared: select('shared'), private: select('private') } };
  return open.selects;
}

/** The matching ids as runs: a first id, a last id, and so on. */
export function find(lookup: Lookup): Float64Array {
  return withPlainErrors(() => {
    const { shared, private: own } = selectsOf(lookup);
    const { terms, among } = lookup;
    return new Float64Array(scan(shared, terms, among.shared).concat(scan(own, terms, among.private)));
  });
}

/** For each of `terms`, the ids of those entries that `find` would give, were they in the index. */
export function findAmong({ terms, entries }: { terms: SearchTerms[]; entries: EntryToMatch[] }): Ranges[] {
  return matchEntries(terms, entries);
}

/** Reads matches by rising id, and skips over other people's feeds when a word is common in them. */
function scan(select: Select, { expression, hasPrefix }: SearchTerms, among: Ranges): number[] {
  const runs: number[] = [];
  const end = among.at(-1)?.[1] ?? 0;
  // FTS5 gathers all of a prefix's matches whenever a query starts, so that is done once.
  let limit = hasPrefix ? -1 : FIRST_READ;
  let span = 0;
  for (let from = among[0]?.[0]; from !== undefined;) {
    const ids = JSON.parse(select.get(expression, BigInt(from), BigInt(end), limit) ?? '[]') as number[];
    for (const id of ids) {
      while (id > (among[span]?.[1] ?? Infinity)) span++;
      if (id < (among[span]?.[0] ?? Infinity)) continue;
      if (runs[runs.length - 1] === id - 1) runs[runs.length - 1] = id;
      else runs.push(id, id);
    }
    if (ids.length !== limit) break;
    const next = (ids.at(-1) ?? end) + 1;
    from = atOrAfter(among, next);
    limit = from === next ? limit * 4 : READ_AFTER_SKIP;
  }
  return runs;
}

function close(): void {
  open?.database.close();
  open = undefined;
}
