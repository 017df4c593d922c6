import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { noteRename } from '../../../platform/primitives/former-names.js';
import { blocksOf, type Ranges, union } from '../../../platform/primitives/ranges.js';
import { CachedReadModel, type Group } from '../../../platform/projections/read-models/cached-read-model.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { FeedCompacted } from '../../feeds/feed/pruning.events.js';
import { feedsOf, isSourceStart, SUBSCRIPTION_TYPES, type SubscriptionEvent } from '../reader/reader.events.js';
import { keptEntries } from '../reader/marks.js';
import { startsOf, withStart } from './starts.js';
import {
  AssembledSubscriptions,
  type BlockDoc,
  type HeaderDoc,
  type PartDoc,
  packBlock,
  partId,
  splitPartId,
  type SubscriptionDoc,
  unpackBlock,
} from './subscription-docs.js';
import {
  BLOCK_SEQUENCES,
  blocksWithin,
  changesHeader,
  evolveBlock,
  evolveHeader,
  type Header,
} from './subscription-parts.js';

export type { SubscriptionDoc };

const ASSEMBLED_BYTES = 24 * 1024 * 1024;

type Handled = SubscriptionEvent | AccountErased | FeedCompacted;

/** The name that a source has whatever its feed is called, if any. */
export function ownName({ name, pendingUrl }: Header): string | null {
  return name ?? pendingUrl ?? null;
}

/** What each user sees of each feed and has marked there: the model behind unread counts and entry lists. */
@Injectable()
export class SubscriptionsModel extends CachedReadModel<PartDoc, Handled> {
  readonly name = 'subscriptions';
  override readonly version = 7;
  override readonly oldestReadableVersion = 4;
  readonly types = [...SUBSCRIPTION_TYPES, 'AccountErased', 'FeedCompacted'] as const;
  protected readonly cacheBytes = 80 * 1024 * 1024;
  protected readonly schema = new Schema<PartDoc>({
    _id: String,
    user: { type: String, index: true },
    feed: { type: Number, index: true },
    source: String,
    name: String,
    category: Number,
    processing: [String],
    pollMinutes: Number,
    userAgent: String,
    stopped: Object,
    fetchRevision: Number,
    pendingUrl: String,
    addedAt: Number,
    addedTime: Number,
    earlierStarts: Array,
    saved: Boolean,
    imported: Boolean,
    visible: [[Number]],
    formerNames: Object,
    block: Number,
    json: String,
    keeps: Boolean,
  });
  /** Only for the most recent users, since a subscription takes several times the memory of its documents. */
  private readonly assembled = new LRUCache<Group<PartDoc>, AssembledSubscriptions>({
    maxSize: ASSEMBLED_BYTES,
    sizeCalculation: ({ bytes }) => Math.min(1000 + bytes, ASSEMBLED_BYTES / 2),
  });

  /** By feed number. Later queries may change the map in place. */
  async byFeed(user: string): Promise<ReadonlyMap<number, SubscriptionDoc>> {
    const group = await this.group(user);
    const assembled = this.assembled.get(group) ?? new AssembledSubscriptions(group);
    const { bytes } = assembled;
    const subscriptions = assembled.current();
    // The cache measures a value only when it is new.
    if (assembled.bytes !== bytes) this.assembled.delete(group);
    this.assembled.set(group, assembled);
    return subscriptions;
  }

  async allOf(user: string): Promise<SubscriptionDoc[]> {
    return [...(await this.byFeed(user)).values()];
  }

  async one(user: string, feed: number): Promise<SubscriptionDoc | undefined> {
    return (await this.byFeed(user)).get(feed);
  }

  /** The entries of a feed on which any user has a mark that keeps them. */
  async keptIn(feed: number): Promise<Ranges> {
    const filter = { feed, block: { $exists: true }, keeps: { $ne: false } };
    const docs = await (await this.model()).find(filter).lean<BlockDoc[]>();
    return docs.reduce<Ranges>((kept, doc) => union(kept, keptEntries(unpackBlock(doc))), []);
  }

  protected idsOf(event: Recorded<Handled>): string[] {
    if (event.type === 'AccountErased' || event.type === 'FeedCompacted') return [];
    const { data } = event;
    return feedsOf(event).flatMap((feed) => [
      ...(changesHeader(event) ? [partId(data.user, feed)] : []),
      ...blocksOf(('entries' in data && data.entries[feed]) || [], BLOCK_SEQUENCES).map((block) =>
        partId(data.user, feed, block),
      ),
    ]);
  }

  protected override prefixOf(event: Recorded<Handled>): string | undefined {
    return isSourceStart(event) || event.type === 'SourceRemoved'
      ? partId(event.data.user, event.data.feed, '')
      : undefined;
  }

  protected evolve(before: PartDoc | undefined, event: Recorded<Handled>, _id: string): PartDoc | undefined {
    if (event.type === 'AccountErased' || event.type === 'FeedCompacted') return undefined;
    const { feed, block } = splitPartId(_id);
    const ids = { _id, user: event.data.user, feed };
    if (block !== undefined) {
      const flags = evolveBlock(before && unpackBlock(before as BlockDoc), event, { feed, block });
      return flags && Object.assign(ids, packBlock(flags));
    }
    const doc = before as HeaderDoc | undefined;
    const header = evolveHeader(doc, event, feed);
    if (!header) return undefined;
    const start = { addedAt: event.position, addedTime: Date.parse(event.at) };
    const starts = isSourceStart(event) ? withStart(doc, header, start) : startsOf(doc ?? start);
    const isSameSource = doc && doc.source !== null && header.source !== null;
    const formerNames = isSameSource ? noteRename(doc.formerNames, ownName(doc), ownName(header), event.position) : [];
    return Object.assign(ids, header, starts, { formerNames });
  }

  protected override changed(group: Group<PartDoc>, id: string): void {
    this.assembled.peek(group)?.noteChange(id);
  }

  protected override removes({ type, data }: Recorded<Handled>): mongo.Document | undefined {
    if (type === 'AccountErased') return { user: data.user };
    const blocks = type === 'FeedCompacted' ? blocksWithin(data.summary.pruned) : [];
    if (type !== 'FeedCompacted' || blocks.length === 0) return undefined;
    // Only read marks go. The other sets decide what the user has, and so what a client is told to remove.
    return { feed: data.feed, block: { $in: blocks }, keeps: false };
  }

  protected override keyOf(id: string): string {
    return id.slice(0, id.indexOf(':'));
  }

  protected override filterOf(users: string[]): mongo.Document {
    return { user: { $in: users } };
  }

  protected sizeOf(doc: PartDoc): number {
    return 'block' in doc ? 300 + (doc.json?.length ?? 2000) : 600 + 200 * doc.visible.length;
  }
}
