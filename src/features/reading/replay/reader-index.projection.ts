import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import { feedsOf, SUBSCRIPTION_TYPES, type SubscriptionEvent } from '../reader/reader.events.js';

type Handled = SubscriptionEvent | AccountErased;

/** How many revisions share a document. A batch of one user's clicks is then one write. */
const BLOCK = 128;
const BLOCKS_AT_ONCE = 64;
/** A pointer leaves out the entries of an event with more feeds, or more ranges in one feed, to keep a block small. */
const MAX_FEEDS = 32;
const MAX_RANGES = 8;
/** The key for events with over `MAX_FEEDS` feeds. No feed has this number. */
const MANY_FEEDS = 0;

/** One event, as far as it concerns one feed. `seqs` is null if the event must be read to find them. */
export type Pointer = [revision: number, type: SubscriptionEvent['type'], time: number, seqs: Ranges | null];

interface Block {
  /** `USER:BLOCK`. */
  _id: string;
  user: string;
  block: number;
  /** The sources that were added here. */
  sources: { id: string; feed: number; revision: number }[];
  /** By feed number. */
  pointers: Record<number, Pointer[]>;
}

/** Says where in a reader's stream the events about each feed are, so that a history never reads the whole stream. */
@Injectable()
export class ReaderIndexModel extends ReadModel<Block, Handled> {
  readonly name = 'reader-index';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = [...SUBSCRIPTION_TYPES, 'AccountErased'] as const;
  protected readonly schema = new Schema({
    _id: String,
    user: String,
    block: Number,
    sources: Array,
    pointers: Object,
  }).index({ user: 1, block: 1 });

  /** Where a source was added, also one that has since been deleted. */
  async added(user: string, id: string): Promise<Block['sources'][number] | undefined> {
    const { collection } = await this.model();
    const block = await collection.findOne<Block>({ user, 'sources.id': id }, { projection: { sources: 1 } });
    return block?.sources.find((source) => source.id === id);
  }

  /** The events that may concern a feed, from a revision on, in order and a block at a time. */
  async *pointers(user: string, feed: number, from: number): AsyncGenerator<Pointer[]> {
    const fields = [feed, MANY_FEEDS].map((key) => `pointers.${key}`);
    const { collection } = await this.model();
    for (let next = Math.floor(from / BLOCK), more = true; more;) {
      const blocks = await collection
        .find<Block>({ user, block: { $gte: next }, $or: fields.map((field) => ({ [field]: { $exists: true } })) })
        .project<Block>(Object.fromEntries(['block', ...fields].map((field) => [field, 1])))
        .sort({ block: 1 })
        .limit(BLOCKS_AT_ONCE)
        .toArray();
      for (const { block, pointers } of blocks) {
        const found = Object.values(pointers).flat();
        yield found.filter(([revision]) => revision >= from).sort((a, b) => a[0] - b[0]);
        next = block + 1;
      }
      more = blocks.length === BLOCKS_AT_ONCE;
    }
  }

  protected idsOf({ type, data, revision }: Recorded<Handled>): string[] {
    return type === 'AccountErased' ? [] : [`${data.user}:${Math.floor(revision / BLOCK)}`];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(before: Block | undefined, event: Recorded<Handled>, _id: string): Block | undefined {
    if (event.type === 'AccountErased') return undefined;
    const { type, data, at, revision } = event;
    const doc = before ?? { _id, user: data.user, block: Math.floor(revision / BLOCK), sources: [], pointers: {} };
    if (type === 'SourceAdded') doc.sources.push({ id: data.source, feed: data.feed, revision });
    const feeds = feedsOf(event);
    for (const feed of feeds.length > MAX_FEEDS ? [MANY_FEEDS] : feeds) {
      const seqs = 'entries' in data ? data.entries[feed] : undefined;
      const pointer: Pointer = [revision, type, Date.parse(at), seqs && seqs.length <= MAX_RANGES ? seqs : null];
      (doc.pointers[feed] ??= []).push(pointer);
    }
    return doc;
  }
}
