// Runs in the index writer's thread.
import type { Database } from 'better-sqlite3';

/** About a megabyte, which indexing waits for. */
const PAGES_PER_STEP = 256;

/**
 * Takes the words of deleted rows out of one FTS5 table. A deleted row is only marked as such, and its words stay until the
 * segments that hold them are merged. So a purge merges all of the table's segments, in steps.
 */
export class WordPurge {
  private pass?: Generator<undefined, void>;
  private workedMs = 0;
  private restsUntil = 0;

  /** After a purge it rests `restFactor` times as long as it worked, which bounds its share of the time. */
  constructor(
    private readonly database: Database,
    private readonly table: string,
    private readonly restFactor: number,
  ) {}

  /** Call it in the transaction that deletes the rows, so that a restart forgets nothing. */
  noteDeletion(): void {
    this.database
      .prepare('INSERT INTO unpurged VALUES (?, 1) ON CONFLICT DO UPDATE SET deletions = deletions + 1')
      .run(this.table);
  }

  /** Gives the milliseconds until the next step is due, or Infinity if there is nothing to purge. */
  step(): number {
    const began = performance.now();
    if (!this.pass) {
      const deletions = this.database
        .prepare<[string], number>('SELECT deletions FROM unpurged WHERE name = ?')
        .pluck()
        .get(this.table);
      if (deletions === undefined) return Infinity;
      if (began < this.restsUntil) return this.restsUntil - began;
      [this.pass, this.workedMs] = [this.purge(deletions), 0];
    }
    if (this.pass.next().done) this.pass = undefined;
    this.workedMs += performance.now() - began;
    this.restsUntil = performance.now() + this.restFactor * this.workedMs;
    return 0;
  }

  private *purge(deletions: number): Generator<undefined, void> {
    // A merge that is under way may have passed rows that were deleted since, so it is finished first.
    while (this.merge(PAGES_PER_STEP)) yield;
    // A negative number begins a merge of all segments, and a positive one goes on with it.
    for (let pages = -PAGES_PER_STEP; this.merge(pages); pages = PAGES_PER_STEP) yield;
    // The write-ahead log holds the words too. A long search delays emptying it.
    while (this.database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0) yield;
    this.database.prepare('DELETE FROM unpurged WHERE name = ? AND deletions = ?').run(this.table, deletions);
  }

  /** False if there was nothing to merge, which FTS5 shows by changing fewer than two rows. */
  private merge(pages: number): boolean {
    const changes = this.database.prepare<[], number>('SELECT total_changes()').pluck();
    const before = changes.get() ?? 0;
    this.database.exec(`INSERT INTO ${this.table} (${this.table}, rank) VALUES ('merge', ${pages})`);
    return (changes.get() ?? 0) - before >= 2;
  }
}
