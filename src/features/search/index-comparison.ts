// Compares two search files. It runs in a thread of its own.
import Database from 'better-sqlite3';
import type { Difference } from '../../platform/projections/verification/replay.js';

/** The index keeps no text, so what can be compared is each entry's version, and how often each word occurs. */
const FACTS = [
  `SELECT 'entry ' || id, 'revision ' || version || coalesce(' with the full text of revision ' || fullText, '') FROM parts`,
  `SELECT 'word ' || term, cnt || ' times in ' || doc || ' entries' FROM shared_words`,
  `SELECT 'private word ' || term, cnt || ' times in ' || doc || ' entries' FROM private_words`,
];

/** Copies a file that is being written to, as it was at one moment. */
export function snapshot({ file, copy }: { file: string; copy: string }): void {
  const database = new Database(file, { readonly: true });
  try {
    database.prepare('VACUUM INTO ?').run(copy);
  } finally {
    database.close();
  }
}

/** Both files are scratch ones, and each gets a table of its facts. */
export function compare({ live, replayed }: { live: string; replayed: string }): Difference[] {
  withFacts(replayed).close();
  const database = withFacts(live);
  try {
    database.prepare('ATTACH ? AS replay').run(replayed);
    const rows = database.prepare<[], { id: string; live: string | null; replayed: string | null }>(
      `SELECT id, l.value AS live, r.value AS replayed FROM main.facts l FULL JOIN replay.facts r USING (id)
       WHERE l.value IS NOT r.value`,
    );
    return rows.all().map(({ id, ...values }) => ({
      id,
      ...(values.live && values.replayed
        ? { kind: 'changed', fields: [{ field: 'indexed', ...values }] }
        : { kind: values.live ? 'extra' : 'missing', fields: [] }),
    }));
  } finally {
    database.close();
  }
}

function withFacts(file: string): Database.Database {
  return new Database(file).exec(`
    CREATE VIRTUAL TABLE shared_words USING fts5vocab(shared, row);
    CREATE VIRTUAL TABLE private_words USING fts5vocab(private, row);
    CREATE TABLE facts (id TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    INSERT INTO facts ${FACTS.join(' UNION ALL ')};
  `);
}
