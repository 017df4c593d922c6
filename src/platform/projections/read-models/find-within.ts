import type { Model, QueryFilter } from 'mongoose';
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
  filter: QueryFilter<D>,
  maxBytes: number,
  sizeOf: (doc: D) => number,
): Promise<D[]> {
  const query = model.find(filter).batchSize(BATCH_SIZE).lean<D[]>();
  if (maxBytes === Infinity) return query;
  const cursor = query.cursor();
  const docs: D[] = [];
  let bytes = 0;
  for await (const doc of cursor) {
    docs.push(doc);
    bytes += sizeOf(doc);
    if (bytes <= maxBytes) continue;
    await cursor.close();
    throw new TooMuchAtOnce();
  }
  return docs;
}
