import Database from 'better-sqlite3';

export interface Lock {
  release(): void;
}

// A connection that is garbage collected closes, which would free its lock.
const held = new Set<Database.Database>();

/**
 * Takes the lock on `file`, or returns undefined if it is taken. The system frees it when its process ends in any way.
 * Nothing else in this process may open the file: closing it again would free the lock.
 */
export function tryLock(file: string): Lock | undefined {
  const connection = new Database(file, { timeout: 50 });
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
  held.add(connection);
  return {
    release() {
      held.delete(connection);
      connection.close();
    },
  };
}
