import type { Model, mongo } from 'mongoose';
import { Unavailable } from '../../primitives/problems.js';

/** More than any load asks for. MongoDB also ends a batch at 16 MiB. */
const BATCH_SIZE = 100_000;

export class TooMuchAtOnce extends Unavailable {
  constructor() {
    super('Too many large documents were asked for at once.');
  }
}

/** The documents that match. Throws `TooMuchAtOnce`, and reads no further batch, once their sizes pass `maxBytes`. */
export async function findWithin<D>(
  model: Model<D>,
  filter: mongo.Document,
  maxBytes: number,
  sizeOf: (doc: D) => number,
  options?: Pick<mongo.FindOptions, 'projection' | 'sort'>,
): Promise<D[]> {
  // A mongoose cursor would cost a promise for each document, which is as much as decoding it.
  const cursor = model.collection.find(filter, { ...options, batchSize: BATCH_SIZE });
  const docs: D[] = [];
  let bytes = 0;
  while (await cursor.hasNext()) {
    for (const doc of cursor.readBufferedDocuments() as D[]) {
      docs.push(doc);
      bytes += sizeOf(doc);
    }
    if (bytes <= maxBytes) continue;
    await cursor.close();
    throw new TooMuchAtOnce();
  }
  return docs;
}
