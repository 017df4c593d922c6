// What makes a private mongod's files smaller, and what takes deleted text out of them.
import { randomBytes } from 'node:crypto';
import type { Mongo } from '../mongo/mongo.js';

/** `compact` does nothing for less. */
const COMPACT_FROM_BYTES = 20 * 1024 * 1024;
const COMPACT_FROM_FRACTION = 0.25;
/** Writing this much fills at least one journal file of the private mongod. */
const JOURNAL_FILE_BYTES = 11 * 1024 * 1024;
const FILLER = 'journal-filler';

interface StorageStats {
  totalSize: number;
  freeStorageSize?: number;
  indexFreeStorageSize?: number;
}

/** Shrinks the collections with much unused space. Writes go on meanwhile. Some deleted text may stay in the files. */
export async function compactCollections(mongo: Mongo, signal: AbortSignal): Promise<void> {
  const { database } = mongo;
  for (const name of await mongo.collectionNames()) {
    if (signal.aborted) return;
    try {
      const stats = database
        .collection(name)
        .aggregate<{ storageStats: StorageStats }>([{ $collStats: { storageStats: {} } }]);
      const {
        totalSize = 0,
        freeStorageSize = 0,
        indexFreeStorageSize = 0,
      } = (await stats.toArray())[0]?.storageStats ?? {};
      if (freeStorageSize + indexFreeStorageSize >= Math.max(COMPACT_FROM_BYTES, COMPACT_FROM_FRACTION * totalSize))
        await database.command({ compact: name });
    } catch (error) {
      // An old generation may be dropped at any time.
      if ((await mongo.collectionNames()).includes(name)) throw error;
    }
  }
}

/** Moves a collection to new files. A write to it meanwhile would be lost. */
export async function rewriteCollection(mongo: Mongo, name: string): Promise<void> {
  await mongo.database
    .collection(name)
    .aggregate([{ $out: name }])
    .toArray();
}

/**
 * Makes mongod delete the files of dropped collections, and the journal so far. It deletes a journal file only when that is
 * full and a checkpoint has passed it. `fsyncLock` would begin a new one too, but stops all writes.
 */
export async function deleteOldFiles(mongo: Mongo): Promise<void> {
  const checkpoint = (): Promise<unknown> => mongo.database.admin().command({ fsync: 1 });
  await mongo.database.collection(FILLER).insertOne({ filler: randomBytes(JOURNAL_FILE_BYTES) });
  await checkpoint();
  await mongo.drop(FILLER);
  await checkpoint();
}
