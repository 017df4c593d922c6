import { Injectable, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Schema } from 'mongoose';
import { runsAlone, Settings } from '../../../platform/config/settings.js';
import { batchedBulkWrite, isOutage, Mongo } from '../../../platform/mongo/mongo.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { entriesFilter, type EntryBody, entryId, SEQUENCES } from '../feed/feed.contract.js';
import type { FeedDiff } from '../diff/feed-diff.js';

type Row = Pick<EntryBody, '_id' | 'enclosures'>;

const KNOWN_ENTRIES = 50_000;
/** When another process may poll, a node can show the stored enclosures for this long after their first renewal. */
const SHARED_TRUST_MS = 1000;

const schema = new Schema<Row>({ _id: Number, enclosures: Object });

/**
 * The enclosures that an entry's item had when it was last polled, if the item had changed without a revision. A signed
 * address changes at every poll and one poll gets it again, so it is polling state, and stays out of the log.
 */
@Injectable()
export class CurrentEnclosures implements OnModuleInit {
  private readonly rows;
  private readonly write;
  /** The entries that are known to have no row, as nearly all do. */
  private readonly withoutRow: LRUCache<number, true>;
  private renewals = 0;
  /** Every feed that may have rows, if no other process adds any. Nearly all feeds have none. */
  private feedsWithRows?: Set<number>;

  constructor(
    mongo: Mongo,
    private readonly settings: Settings,
  ) {
    const ttl = runsAlone(settings) ? 0 : SHARED_TRUST_MS;
    this.withoutRow = new LRUCache({ maxSize: KNOWN_ENTRIES, sizeCalculation: () => 1, ttl });
    this.rows = mongo.model('enclosures', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  async onModuleInit(): Promise<void> {
    if (!runsAlone(this.settings)) return;
    const feeds = await this.rows.aggregate<{ _id: number }>([
      { $group: { _id: { $floor: { $divide: ['$_id', SEQUENCES] } } } },
    ]);
    this.feedsWithRows = new Set(feeds.map(({ _id }) => _id));
  }

  /** `asStored` are the entries that need no row. */
  async update(feed: number, renewed: FeedDiff['renewed'], asStored: Ranges): Promise<void> {
    if (renewed.length > 0) this.feedsWithRows?.add(feed);
    if (this.feedsWithRows?.has(feed) === false) return;
    await this.write(
      ...renewed.map(({ seq, enclosures }) => ({
        updateOne: { filter: { _id: entryId(feed, seq) }, update: { $set: { enclosures } }, upsert: true },
      })),
      ...(asStored.length > 0 ? [{ deleteMany: { filter: entriesFilter(feed, asStored) } }] : []),
    ).finally(() => {
      this.renewals += renewed.length;
      for (const { seq } of renewed) this.withoutRow.delete(entryId(feed, seq));
    });
  }

  async forget(feeds: number[]): Promise<void> {
    await this.write(...feeds.map((feed) => ({ deleteMany: { filter: entriesFilter(feed) } })));
  }

  /** Costs a query only if an entry with enclosures may have a row. While MongoDB is down, entries keep their stored ones. */
  async applyTo(bodies: (EntryBody | undefined)[]): Promise<(EntryBody | undefined)[]> {
    const ids: number[] = [];
    for (const body of bodies) if (body?.enclosures.length && !this.withoutRow.get(body._id)) ids.push(body._id);
    if (ids.length === 0) return bodies;
    const current = await this.load(ids).catch((error: unknown) => {
      if (!isOutage(error)) throw error;
    });
    return bodies.map((body) => {
      const enclosures = body && current?.get(body._id);
      return enclosures ? { ...body, enclosures } : body;
    });
  }

  private async load(ids: number[]): Promise<Map<number, Row['enclosures']>> {
    const { renewals } = this;
    const rows = await this.rows.find({ _id: { $in: ids } }).lean();
    const current = new Map(rows.map(({ _id, enclosures }) => [_id, enclosures]));
    if (renewals === this.renewals) for (const id of ids) if (!current.has(id)) this.withoutRow.set(id, true);
    return current;
  }
}
