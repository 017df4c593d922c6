import mongoose, { type mongo } from 'mongoose';

const { calculateObjectSize } = mongoose.mongo.BSON;

/** A statement holds at most 16 MiB. A document that passes this has one to itself. */
const STATEMENT_BYTES = 1024 * 1024;

interface Own {
  _id: string | number;
}

/**
 * Writes that replace each document named in `owns` by `expression`, in which `$$own` is that item. One statement for
 * many documents costs MongoDB a quarter of what a guarded statement for each does. Each document changes atomically.
 */
export function replaceEach<Row extends mongo.Document>(
  owns: readonly Own[],
  expression: mongo.Document,
): mongo.AnyBulkWriteOperation<Row>[] {
  return inStatements(owns).map((part) => {
    const ids = [...part.keys()];
    const own = { $arrayElemAt: [{ $literal: [...part.values()] }, { $indexOfArray: [{ $literal: ids }, '$_id'] }] };
    const filter = { _id: { $in: ids } } as mongo.Filter<Row>;
    return { updateMany: { filter, update: [{ $replaceWith: { $let: { vars: { own }, in: expression } } }] } };
  });
}

function inStatements(owns: readonly Own[]): Map<Own['_id'], Own>[] {
  const parts: Map<Own['_id'], Own>[] = [];
  let bytes = 0;
  for (const own of owns) {
    const size = calculateObjectSize(own);
    const last = parts.at(-1);
    const fits = last && bytes + size <= STATEMENT_BYTES && !last.has(own._id);
    if (fits) last.set(own._id, own);
    else parts.push(new Map([[own._id, own]]));
    bytes = fits ? bytes + size : size;
  }
  return parts;
}
