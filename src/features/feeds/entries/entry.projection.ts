import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import { bytesOf, processingOf, readyFields, readyProcessing, UNPROCESSED } from '../feed/entry-body.js';
import { type EntryBody, entryId } from '../feed/feed.contract.js';
import type { EntryDiscovered, EntryProcessed, EntryRevised, FeedErased } from '../feed/feed.events.js';

type Handled = EntryDiscovered | EntryRevised | EntryProcessed | FeedErased;

/** Each entry once, whoever reads it, as the bytes that an answer needs. */
@Injectable()
export class EntriesModel extends CachedReadModel<EntryBody, Handled> {
  readonly name = 'entries';
  readonly types = ['EntryDiscovered', 'EntryRevised', 'EntryProcessed', 'FeedErased'] as const;
  protected override readonly begins = ['EntryDiscovered'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected override readonly admitted = 1 / 16;
  protected override readonly maxAnswers = 3;
  /** The cache and the projection are handed the same event, and share the work on it. */
  private readonly readied = new WeakMap<object, ReturnType<typeof readyFields>>();
  protected readonly schema = new Schema({
    _id: Number,
    json: Buffer,
    contentAt: Number,
    discoveredAt: String,
    edits: Number,
    versions: Array,
    processing: Object,
  });

  protected idsOf({ type, data }: Handled): number[] {
    return type === 'FeedErased' ? [] : [entryId(data.feed, data.seq)];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'FeedErased' ? { _id: { $gt: entryId(data.feed, 0), $lt: entryId(data.feed + 1, 0) } } : undefined;
  }

  protected evolve(
    entry: EntryBody | undefined,
    { type, data, at, revision }: Recorded<Handled>,
    _id: number,
  ): EntryBody | undefined {
    if (type === 'FeedErased' || (type === 'EntryRevised' && !entry)) return undefined;
    const edits = entry ? entry.edits + 1 : 0;
    if (type === 'EntryProcessed') {
      if (!entry) return undefined;
      return {
        ...entry,
        edits,
        processing: readyProcessing({ ...UNPROCESSED, ...processingOf(entry), ...data.changes }),
      };
    }
    const discoveredAt = entry?.discoveredAt ?? at;
    const ready = this.readied.get(data) ?? readyFields(data, discoveredAt);
    this.readied.set(data, ready);
    const { json, contentAt } = ready;
    if (!entry) return { _id, json, contentAt, discoveredAt, edits, versions: [revision] };
    return { ...entry, json, contentAt, edits, versions: [...entry.versions, revision] };
  }

  protected override detach(entry: EntryBody): void {
    entry.json = Buffer.from(entry.json);
    if (entry.processing) entry.processing.json = Buffer.from(entry.processing.json);
  }

  protected sizeOf(entry: EntryBody): number {
    return 200 + bytesOf(entry);
  }
}
