import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Schema } from 'mongoose';
import { logger } from '../../telemetry/logger.js';
import { Mongo } from '../../mongo/mongo.js';
import { EventStore } from '../event-store.js';

/** A larger state is stored in several rows. */
const PART_BYTES = 256 * 1024;
const CIPHER = 'aes-256-gcm';

interface Revisions {
  version: number;
  revision: number;
  /** The event that the key is taken from. By default the stream's first. */
  keyRevision?: number;
}

interface Row extends Revisions {
  /** The stream for the first part, and `STREAM#PART` for the others. */
  _id: string;
  /** Missing in an older row, which holds a whole state. */
  part?: number;
  parts?: number;
  state: Buffer;
  iv: Buffer;
  tag: Buffer;
}

const schema = new Schema<Row>({
  _id: String,
  version: Number,
  revision: Number,
  keyRevision: Number,
  part: Number,
  parts: Number,
  state: Buffer,
  iv: Buffer,
  tag: Buffer,
});

/**
 * Folded states of long streams. They only save time, so a failure to read or write one is never an error.
 * A state may hold a password or its hash, so each is encrypted with a key that only the log can give.
 */
@Injectable()
export class Snapshots implements OnApplicationBootstrap {
  private readonly rows;

  constructor(
    mongo: Mongo,
    private readonly store: EventStore,
  ) {
    this.rows = mongo.model('snapshots', schema);
  }

  onApplicationBootstrap(): void {
    this.dropUnencrypted().catch((err: unknown) => logger.warn({ err }, 'Unencrypted snapshots could not be dropped'));
  }

  async load(stream: string, version: number): Promise<{ state: unknown; revision: number } | undefined> {
    try {
      const row = await this.rows.findOne({ _id: stream, version }).lean();
      if (!row) return undefined;
      const decipher = createDecipheriv(CIPHER, await this.keyOf(stream, row), row.iv).setAuthTag(row.tag);
      const later = (row.parts ?? 1) > 1 ? await this.rows.find({ ...laterParts(stream), iv: row.iv }).lean() : [];
      const parts = [row, ...later.sort((a, b) => (a.part ?? 0) - (b.part ?? 0))];
      // If a part is missing, as after a save that was cut short, the tag does not match.
      const state = Buffer.concat([...parts.map((part) => decipher.update(part.state)), decipher.final()]);
      return { state: deserialize(state), revision: row.revision };
    } catch (err) {
      logger.debug({ err, stream }, 'A snapshot could not be read');
      return undefined;
    }
  }

  /** Gives the snapshot's size in bytes. */
  save(stream: string, revisions: Revisions, folded: unknown): number {
    const state = serialize(folded);
    this.write(stream, revisions, state).catch((err: unknown) => {
      logger.debug({ err, stream }, 'A snapshot could not be saved');
    });
    return state.length;
  }

  async erase(stream: string): Promise<void> {
    await this.rows.deleteMany({ $or: [{ _id: stream }, laterParts(stream)] });
  }

  private async write(stream: string, revisions: Revisions, plain: Buffer): Promise<void> {
    const iv = randomBytes(12);
    const cipher = createCipheriv(CIPHER, await this.keyOf(stream, revisions), iv);
    const state = Buffer.concat([cipher.update(plain), cipher.final()]);
    const shared = { ...revisions, parts: Math.ceil(state.length / PART_BYTES), iv, tag: cipher.getAuthTag() };
    for (let part = shared.parts - 1; part >= 0; part--) {
      const row = { ...shared, part, state: state.subarray(part * PART_BYTES, (part + 1) * PART_BYTES) };
      await this.rows.updateOne({ _id: part === 0 ? stream : `${stream}#${part}` }, row, { upsert: true });
    }
    await this.rows.deleteMany({ ...laterParts(stream), part: { $gte: shared.parts } });
  }

  /** A hash of one event, with its random id and its secrets. Erasing or truncating that event destroys the key. */
  private async keyOf(stream: string, { keyRevision = 0 }: Revisions): Promise<Buffer> {
    let page = await this.store.readPage(stream, keyRevision - 1, 1);
    // A large event's parts come before it.
    while (page.more && page.events.length === 0) page = await this.store.readPage(stream, page.last, 1);
    const [first] = page.events;
    if (!first) throw new Error('The stream has no events.');
    return createHash('sha256')
      .update(JSON.stringify([first.id, first.correlationId, first.data]))
      .digest();
  }

  /** Version 0.1.0 did not encrypt. Dropping the collection deletes its file, where deleted rows would remain. */
  private async dropUnencrypted(): Promise<void> {
    if (await this.rows.exists({ iv: { $exists: false } })) await this.rows.collection.drop();
  }
}

function laterParts(stream: string): { _id: { $gt: string; $lt: string } } {
  return { _id: { $gt: `${stream}#`, $lt: `${stream}#\uffff` } };
}
