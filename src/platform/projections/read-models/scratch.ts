import { randomBytes } from 'node:crypto';
import type { Mongo } from '../../mongo/mongo.js';
import { Conflict } from '../../primitives/problems.js';
import type { StoredModel } from './stored.js';

const SCRATCH = /^scratch_[\da-f]{16}$/;

/** A tombstone, which comparisons skip. If it disappears, the collection was dropped while in use. */
const SENTINEL = { _id: -1, position: 0, gone: true } as const;

export function scratchName(): string {
  return `scratch_${randomBytes(8).toString('hex')}`;
}

/** Creates the temporary collection of a verification, runs `use`, and drops the collection. */
export async function withScratch(mongo: Mongo, scratch: StoredModel, use: () => Promise<void>): Promise<void> {
  try {
    await scratch.updateOne({ _id: SENTINEL._id }, SENTINEL, { upsert: true });
    await scratch.createIndexes();
    await use();
    if (!(await scratch.exists(SENTINEL))) throw new Conflict('A node started during this check. Run it again.');
  } finally {
    await mongo.drop(scratch.collection.name);
  }
}

/** Drops the temporary collections that a crash left, since erasures do not reach them. */
export async function dropScratch(mongo: Mongo): Promise<void> {
  for (const name of await mongo.collectionNames()) if (SCRATCH.test(name)) await mongo.drop(name);
}
