import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import { batchedBulkWrite, Mongo } from '../../../platform/mongo/mongo.js';
import { entriesFilter, entryId } from '../feed/feed.contract.js';
import type { HeldRevision } from './hold-back.js';

const schema = new Schema<{ _id: number; held: HeldRevision }>({ _id: Number, held: Object });

/** The latest version of each entry whose revision must wait. Each poll replaces it, so it stays out of the log. */
@Injectable()
export class HeldRevisions {
  private readonly rows;
  private readonly write;

  constructor(mongo: Mongo) {
    this.rows = mongo.model('held-revisions', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  async of(feed: number): Promise<HeldRevision[]> {
    return (await this.rows.find(entriesFilter(feed)).lean()).map(({ held }) => held);
  }

  async replace(feed: number, all: HeldRevision[]): Promise<void> {
    const rows = all.map((held) => ({ _id: entryId(feed, held.version.seq), held }));
    await this.write(
      ...rows.map(({ _id, held }) => ({ updateOne: { filter: { _id }, update: { $set: { held } }, upsert: true } })),
      { deleteMany: { filter: { $and: [entriesFilter(feed), { _id: { $nin: rows.map(({ _id }) => _id) } }] } } },
    );
  }

  async forget(feeds: number[]): Promise<void> {
    await this.write(...feeds.map((feed) => ({ deleteMany: { filter: entriesFilter(feed) } })));
  }
}
