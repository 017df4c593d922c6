import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import { toContentJson, UNPROCESSED } from '../feed/entry-body.js';
import { type EntryBody, entryId } from '../feed/feed.contract.js';
import type { EntryDiscovered, EntryProcessed, EntryRevised, FeedErased } from '../feed/feed.events.js';

type Handled = EntryDiscovered | EntryRevised | EntryProcessed | FeedErased;

/** Each entry once, whoever reads it. */
@Injectable()
export class EntriesModel extends CachedReadModel<EntryBody, Handled> {
  readonly name = 'entries';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = ['EntryDiscovered', 'EntryRevised', 'EntryProcessed', 'FeedErased'] as const;
  protected override readonly begins = ['EntryDiscovered'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected override readonly admissionRate = 1 / 16;
  protected override readonly maxLoadBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema<EntryBody>({
    _id: Number,
    title: String,
    url: String,
    author: String,
    publishedAt: String,
    discoveredAt: String,
    enclosures: [{ url: String, type: { type: String }, length: Number, duration: Number }],
    contentJson: Buffer,
    processing: Object,
    edits: Number,
    versions: [Number],
    bytes: Number,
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
    if (type === 'FeedErased' || (type !== 'EntryDiscovered' && !entry)) return undefined;
    const edits = entry ? entry.edits + 1 : 0;
    if (type === 'EntryProcessed')
      return (
        entry && withSize({ ...entry, edits, processing: { ...UNPROCESSED, ...entry.processing, ...data.changes } })
      );
    const { title, url, author, publishedAt, enclosures, content } = data;
    const { discoveredAt = at, processing = null } = entry ?? {};
    const versions = [...(entry?.versions ?? []), revision];
    return withSize({
      _id,
      title,
      url,
      author,
      publishedAt,
      discoveredAt,
      enclosures,
      contentJson: toContentJson(content),
      processing,
      edits,
      versions,
    });
  }

  protected override detach(entry: EntryBody): void {
    entry.contentJson = Buffer.from(entry.contentJson);
  }

  protected sizeOf({ bytes }: EntryBody): number {
    return 400 + bytes;
  }
}

function withSize(entry: Omit<EntryBody, 'bytes'>): EntryBody {
  const { contentJson, title, url, author, enclosures, processing } = entry;
  const bytes = contentJson.length + Buffer.byteLength(JSON.stringify([title, url, author, enclosures, processing]));
  return Object.assign(entry, { bytes });
}
