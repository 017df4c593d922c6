import { deserialize, serialize } from 'node:v8';
import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import { logger } from '../../telemetry/logger.js';
import { Mongo } from '../../mongo/mongo.js';

/** Under MongoDB's limit for a document. A bigger state is folded from the last snapshot that fitted. */
const MAX_BYTES = 16_000_000;

interface Row {
  _id: string;
  version: number;
  revision: number;
  state: Buffer;
}

const schema = new Schema<Row>({ _id: String, version: Number, revision: Number, state: Buffer });

/** Folded states of long streams. They only save time, so a failure to read or write one is never an error. */
@Injectable()
export class Snapshots {
  private readonly rows;

  constructor(mongo: Mongo) {
    this.rows = mongo.model('snapshots', schema);
  }

  async load(stream: string, version: number): Promise<{ state: unknown; revision: number } | undefined> {
    try {
      const row = await this.rows.findOne({ _id: stream, version }).lean();
      return row ? { state: deserialize(row.state), revision: row.revision } : undefined;
    } catch (err) {
      logger.debug({ err, stream }, 'A snapshot could not be read');
      return undefined;
    }
  }

  /** Gives the snapshot's size in bytes. */
  save(stream: string, version: number, revision: number, folded: unknown): number {
    const state = serialize(folded);
    if (state.length > MAX_BYTES) return state.length;
    this.rows.updateOne({ _id: stream }, { version, revision, state }, { upsert: true }).catch((err: unknown) => {
      logger.debug({ err, stream }, 'A snapshot could not be saved');
    });
    return state.length;
  }

  async erase(stream: string): Promise<void> {
    await this.rows.deleteOne({ _id: stream });
  }
}
