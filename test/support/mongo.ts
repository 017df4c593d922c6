import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import mongoose, { type mongo } from 'mongoose';
import type { Feedlog } from './feedlog.js';

/** Every document in a running server's private MongoDB, by collection.  */
export async function dumpMongo({ dataDir }: Feedlog) {
  const socket = (readdirSync(dataDir, { recursive: true }) as string[]).find((file) => file.endsWith('mongod.sock'));
  const client = new mongoose.mongo.MongoClient(`mongodb://${encodeURIComponent(join(dataDir, socket!))}/feedlog`);
  try {
    const dump: Record<string, mongo.Document[]> = {};
    for (const collection of await client.db().collections()) {
      const docs = await collection.find({}, { sort: { _id: 1 }, promoteBuffers: true }).toArray();
      dump[collection.collectionName] = docs;
    }
    return dump;
  } finally {
    await client.close();
  }
}

/** The same as one text, binary fields included. */
export async function mongoText(feedlog: Feedlog) {
  return JSON.stringify(await dumpMongo(feedlog), (_, value) =>
    value?.type === 'Buffer' ? Buffer.from(value.data).toString('latin1') : value,
  );
}
