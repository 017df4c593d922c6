import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { DAY_MS } from '../../../platform/primitives/durations.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import { entriesFilter, type EntryBody, entryId } from '../feed/feed.contract.js';
import {
  type EntryDiscovered,
  type EntryEvent,
  type EntrySpared,
  type FeedErased,
  originalOf,
} from '../feed/feed.events.js';
import { type EntriesRemoved, isRemoval, REMOVAL_TYPES, removedBy } from '../feed/pruning.events.js';
import { evolveEntry } from './entry.js';

type Handled = EntryEvent | EntrySpared | EntriesRemoved | FeedErased;

/** What an entry's objects and its place in the cache take on the heap. */
const OVERHEAD_BYTES = 1500;
export const MAX_LOAD_BYTES = 32 * 1024 * 1024;

/** Each entry once, whoever reads it. */
@Injectable()
export class EntriesModel extends CachedReadModel<EntryBody, Handled> {
  readonly name = 'entries';
  override readonly version = 3;
  override readonly oldestReadableVersion = 3;
  readonly types = [
    'EntryDiscovered',
    'EntryRevised',
    'EntryDescribed',
    'EntryProcessed',
    'EntrySpared',
    ...REMOVAL_TYPES,
    'FeedErased',
  ] as const;
  protected override readonly begins = ['EntryDiscovered'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected override readonly resistsScans = true;
  protected override readonly maxLoadBytes = MAX_LOAD_BYTES;
  protected readonly schema = new Schema<EntryBody>({
    _id: Number,
    title: String,
    url: String,
    author: String,
    publishedAt: String,
    discoveredAt: String,
    enclosures: [{ url: String, type: { type: String }, length: Number, duration: Number }],
    details: Object,
    describedAt: Number,
    contentJson: Buffer,
    processing: Object,
    edits: Number,
    versions: [Number],
    progress: Array,
    bytes: Number,
    // Lets retention find the tombstones without reading every entry.
  }).index({ position: 1 }, { partialFilterExpression: { gone: true } });

  private readonly newEntries = new WeakMap<Recorded, EntryBody>();

  protected idsOf(event: Handled): number[] {
    return event.type === 'FeedErased' || isRemoval(event) ? [] : [entryId(event.data.feed, event.data.seq)];
  }

  protected override removes(event: Handled): mongo.Document | undefined {
    if (event.type === 'FeedErased') return entriesFilter(event.data.feed);
    return isRemoval(event) ? entriesFilter(event.data.feed, removedBy(event)) : undefined;
  }

  protected evolve(entry: EntryBody | undefined, event: Recorded<Handled>, _id: number): EntryBody | undefined {
    if (event.type === 'FeedErased' || isRemoval(event)) return undefined;
    if (!entry && event.type === 'EntryDiscovered') return this.discovered(event, _id);
    return evolveEntry(entry, event.type === 'EntrySpared' ? originalOf(event) : event, _id);
  }

  /** The cache and the projection fold the same event object, and encoding its content once serves both. */
  private discovered(event: Recorded<EntryDiscovered>, _id: number): EntryBody {
    const entry = this.newEntries.get(event) ?? evolveEntry(undefined, event, _id);
    this.newEntries.set(event, entry);
    return entry;
  }

  protected override detach(entry: EntryBody): void {
    entry.contentJson = Buffer.from(entry.contentJson);
  }

  /** The archive that comes with a new feed would only push the busy entries out of the cache. */
  protected override isReadSoon(event: Recorded<Handled>): boolean {
    if (event.type !== 'EntryDiscovered') return false;
    return Date.parse(event.at) - Date.parse(event.data.publishedAt ?? event.at) < DAY_MS;
  }

  protected sizeOf({ bytes }: EntryBody): number {
    return OVERHEAD_BYTES + bytes;
  }
}
