import { randomBytes } from 'node:crypto';
import type { mongo } from 'mongoose';
import { Conflict } from '../../primitives/problems.js';
import type { Mongo } from '../../mongo/mongo.js';
import type { Doc, Stored } from './stored.js';

const SCRATCH = /^scratch_[\da-f]{16}$/;

/** A stub, which comparisons pass over. If it goes missing, the collection was dropped while in use. */
const SENTINEL = { _id: '', position: 0, gone: true } as const;

/** Lends an empty collection, and drops it afterwards. */
export async function withScratch(
  mongo: Mongo,
  use: (scratch: mongo.Collection<Stored<Doc>>) => Promise<void>,
): Promise<void> {
  const scratch = mongo.collection<Stored<Doc>>(`scratch_${randomBytes(8).toString('hex')}`);
  try {
    await scratch.insertOne(SENTINEL);
    await use(scratch);
    if (!(await scratch.findOne(SENTINEL))) throw new Conflict('A node started during this check. Run it again.');
  } finally {
    await scratch.drop();
  }
}

/** Drops what a crash left, which no erasure would reach. */
export async function dropScratch({ database }: Mongo): Promise<void> {
  for (const { name } of await database.listCollections({ name: SCRATCH }, { nameOnly: true }).toArray())
    await database.dropCollection(name);
}
