// Answers searches, in threads that do nothing else, so that a search waits for neither the event loop nor indexing.
import Database from 'better-sqlite3';
import { atOrAfter, type Ranges, rangesOf, valuesOf } from '../../platform/primitives/ranges.js';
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
  /** Tests each id by itself, which is quicker if they are few and the matches many. */
  oneByOne?: boolean;
  /** Gives up on finding this many matches below this id. */
  common?: { matches: number; below: number };
}

type Select = Database.Statement<[expression: string, from: bigint, to: bigint, limit: number], string>;

type Test = Database.Statement<[ids: string, expression: string], string>;
type Statements = Record<Table, { select: Select; test: Test }>;

let open: { key: string; database: Database.Database; statements: Statements } | undefined;

function statementsOf({ file, epoch }: Lookup): Statements {
  const key = `${epoch} ${file}`;
  if (open?.key === key) return open.statements;
  close();
  const database = new Database(file, { readonly: true });
  database.pragma('cache_size = -4096');
  // One JSON array crosses from SQLite several times as quickly as its rows would.
  const prepare = (table: Table): Statements[Table] => ({
    select: database
      .prepare<[string, bigint, bigint, number], string>(
        `SELECT json_group_array(rowid) FROM
           (SELECT rowid FROM ${table}(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?)`,
      )
      .pluck(),
    test: database
      .prepare<[string, string], string>(
        `SELECT json_group_array(value) FROM json_each(?) CROSS JOIN ${table}(?) ON ${table}.rowid = value`,
      )
      .pluck(),
  });
  open = { key, database, statements: { shared: prepare('shared'), private: prepare('private') } };
  return open.statements;
}

/** The matching ids as runs: a first id, a last id, and so on. Undefined if it gave up. */
export function find(lookup: Lookup): Float64Array | undefined {
  return withPlainErrors(() => {
    const statements = statementsOf(lookup);
    const [shared, own] = (['shared', 'private'] as const).map((table) => {
      const [{ select, test }, among] = [statements[table], lookup.among[table]];
      return lookup.oneByOne ? testEach(test, lookup.terms, among) : scan(select, lookup, among);
    });
    return shared && own && new Float64Array(shared.concat(own));
  });
}

/** For each of `terms`, the ids of those entries that `find` would give, were they in the index. */
export function findAmong({ terms, entries }: { terms: SearchTerms[]; entries: EntryToMatch[] }): Ranges[] {
  return matchEntries(terms, entries);
}

function testEach(test: Test, { expression }: SearchTerms, among: Ranges): number[] {
  const ids = JSON.parse(test.get(JSON.stringify([...valuesOf(among)]), expression) ?? '[]') as number[];
  return rangesOf(ids).flat();
}

/** Reads matches by rising id, and skips over other people's feeds when a word is common in them. */
function scan(select: Select, { terms, common }: Lookup, among: Ranges): number[] | undefined {
  const { expression, hasPrefix } = terms;
  const runs: number[] = [];
  const end = among.at(-1)?.[1] ?? 0;
  // FTS5 gathers all of a prefix's matches whenever a query starts, so that is done once.
  let limit = hasPrefix ? -1 : FIRST_READ;
  let [span, matches] = [0, 0];
  for (let from = among[0]?.[0]; from !== undefined;) {
    const ids = JSON.parse(select.get(expression, BigInt(from), BigInt(end), limit) ?? '[]') as number[];
    for (const id of ids) {
      while (id > (among[span]?.[1] ?? Infinity)) span++;
      if (id < (among[span]?.[0] ?? Infinity)) continue;
      if (++matches === common?.matches && id < common.below) return undefined;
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
