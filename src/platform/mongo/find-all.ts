import type { mongo } from 'mongoose';
import { Unavailable } from '../primitives/problems.js';

/** The documents fill more answers of MongoDB's, at up to 16 MiB each, than were allowed. */
export class TooMuchAtOnce extends Unavailable {
  constructor() {
    super('Too many large documents were asked for at once.');
  }
}

interface Answer<Row> {
  cursor: { id: mongo.Long; firstBatch?: Row[]; nextBatch?: Row[] };
}

const BATCH_SIZE = 100_000;

/**
 * The documents that match, with their binary fields as views of MongoDB's answer. The driver's own cursor parses each
 * document three times, and keeps the answer until a full garbage collection, which is half the cost of a page of entries.
 */
export function findAll<Row>(
  database: mongo.Db,
  collection: string,
  filter: mongo.Document,
  maxAnswers: number,
): Promise<Row[]> {
  return database.client.withSession(async (session) => {
    const ask = async (command: mongo.Document): Promise<Answer<Row>['cursor']> => {
      const answer = await database.command(command, { session, promoteBuffers: true, promoteLongs: false });
      return (answer as Answer<Row>).cursor;
    };
    let cursor = await ask({ find: collection, filter, batchSize: BATCH_SIZE });
    let rows = cursor.firstBatch ?? [];
    for (let answers = 1; !cursor.id.isZero(); answers++) {
      if (answers >= maxAnswers) {
        await ask({ killCursors: collection, cursors: [cursor.id] });
        throw new TooMuchAtOnce();
      }
      cursor = await ask({ getMore: cursor.id, collection, batchSize: BATCH_SIZE });
      rows = rows.concat(cursor.nextBatch ?? []);
    }
    return rows;
  });
}
