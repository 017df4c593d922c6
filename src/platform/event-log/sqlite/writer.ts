// The embedded log's only writer. It runs in a thread of its own, so that the event loop never waits for the disk.
import { existsSync, realpathSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { withPlainErrors } from '../../primitives/sqlite-errors.js';
import { blankNext } from './blanking.js';
import { CompactedCopy, deleteCopyOf } from './compacted-copy.js';
import { openDatabase } from './database.js';
import { committerOf, type Outcome, type Write } from './writes.js';

const file = realpathSync(workerData as string);
let database = openDatabase(file);
let commit = committerOf(database);
let copy: CompactedCopy | undefined;
deleteCopyOf(file);

export function write(writes: Write[]): Outcome[] {
  const outcomes = withPlainErrors(() => commit(writes));
  const erased = writes.filter(({ kind }) => kind === 'erase').map(({ stream }) => stream);
  if (erased.length > 0) repeatInCopy(() => copy?.markErased(erased));
  return outcomes;
}

/** Blanks some erased and truncated records. True if there were none left. */
export function blankStep(): boolean {
  const rows = withPlainErrors(() => database.transaction(blankNext).immediate(database));
  repeatInCopy(() => copy?.blank(rows));
  return rows.length === 0;
}

/** Empties the write-ahead log, which still holds blanked records. False if an open read prevented that. */
export function truncateWal(): boolean {
  return database.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
}

/** True once the compacted copy has caught up with the log. */
export function copyStep(): boolean {
  return discardingCopyOnError(() => (copy ??= new CompactedCopy(file)).advance(database));
}

/** Puts the compacted copy in the log's place. False if another connection has the log open, such as an export's. */
export function replaceFile(): boolean {
  return discardingCopyOnError(() => {
    if (!copy) return false;
    copy.complete(database);
    database.close();
    try {
      // The last connection to close deletes the write-ahead log.
      if (existsSync(`${file}-wal`)) return false;
      copy.replaceLog();
      copy = undefined;
      return true;
    } finally {
      database = openDatabase(file);
      commit = committerOf(database);
    }
  });
}

export function close(): void {
  discardCopy();
  database.close();
}

/** The log itself has been written, so a failure only makes the compaction begin again. */
function repeatInCopy(change: () => void): void {
  try {
    change();
  } catch {
    discardCopy();
  }
}

function discardingCopyOnError<Result>(work: () => Result): Result {
  try {
    return withPlainErrors(work);
  } catch (error) {
    discardCopy();
    throw error;
  }
}

function discardCopy(): void {
  const discarded = copy;
  copy = undefined;
  discarded?.discard();
}
