import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import { batchedBulkWrite, isOutage, Mongo } from '../../../platform/mongo/mongo.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { entriesFilter, type EntryBody, entryId } from '../feed/feed.contract.js';
import type { FeedDiff } from '../diff/feed-diff.js';

type Row = Pick<EntryBody, '_id' | 'enclosures'>;

const schema = new Schema<Row>({ _id: Number, enclosures: Object });

/**
 * The enclosures that an entry's item had when it was last polled, if the item had changed without a revision. A signed
 * address changes at every poll and one poll gets it again, so it is polling state, and stays out of the log.
 */
@Injectable()
export class CurrentEnclosures {
  private readonly rows;
  private readonly write;

  constructor(mongo: Mongo) {
    this.rows = mongo.model('enclosures', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  /** `asStored` are the entries that need no row. */
  async update(feed: number, renewed: FeedDiff['renewed'], asStored: Ranges): Promise<void> {
    await this.write(
      ...renewed.map(({ seq, enclosures }) => ({
        updateOne: { filter: { _id: entryId(feed, seq) }, update: { $set: { enclosures } }, upsert: true },
      })),
      ...(asStored.length > 0 ? [{ deleteMany: { filter: entriesFilter(feed, asStored) } }] : []),
    );
  }

  async forget(feeds: number[]): Promise<void> {
    await this.write(...feeds.map((feed) => ({ deleteMany: { filter: entriesFilter(feed) } })));
  }

  /** Costs a query only if an entry has enclosures. While MongoDB is down, cached entries keep their stored ones. */
  async applyTo(bodies: (EntryBody | undefined)[]): Promise<(EntryBody | undefined)[]> {
    const ids = bodies.flatMap((body) => (body?.enclosures.length ? body._id : []));
    if (ids.length === 0) return bodies;
    const rows = await this.rows
      .find({ _id: { $in: ids } })
      .lean()
      .catch((error: unknown) => {
        if (isOutage(error)) return [];
        throw error;
      });
    const current = new Map(rows.map(({ _id, enclosures }) => [_id, enclosures]));
    return bodies.map((body) => {
      const enclosures = body && current.get(body._id);
      return enclosures ? { ...body, enclosures } : body;
    });
  }
}
