import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import mongoose, { type mongo } from 'mongoose';
import type { Feedlog } from './feedlog.js';

/** The address of a running server's private MongoDB. */
export function mongoUri({ dataDir }: Pick<Feedlog, 'dataDir'>) {
  const socket = (readdirSync(dataDir, { recursive: true }) as string[]).find((file) => file.endsWith('mongod.sock'));
  return `mongodb://${encodeURIComponent(join(dataDir, socket!))}/feedlog`;
}

export async function withMongo<Result>(
  feedlog: Pick<Feedlog, 'dataDir'>,
  use: (database: mongo.Db) => Promise<Result>,
) {
  const client = new mongoose.mongo.MongoClient(mongoUri(feedlog));
  try {
    return await use(client.db());
  } finally {
    await client.close();
  }
}

/** Every document in it, by collection. */
export function dumpMongo(feedlog: Feedlog) {
  return withMongo(feedlog, async (database) => {
    const dump: Record<string, mongo.Document[]> = {};
    for (const collection of await database.collections()) {
      const docs = await collection.find({}, { sort: { _id: 1 }, promoteBuffers: true }).toArray();
      dump[collection.collectionName] = docs;
    }
    return dump;
  });
}

/** The same as one text, binary fields included. */
export async function mongoText(feedlog: Feedlog) {
  return JSON.stringify(await dumpMongo(feedlog), (_, value) =>
    value?.type === 'Buffer' ? Buffer.from(value.data).toString('latin1') : value,
  );
}
