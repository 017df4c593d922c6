import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import {
  CATEGORY_TYPES,
  feedsOf,
  isCategoryEvent,
  isRuleRunEvent,
  type ReaderEvent,
  RULE_RUN_TYPES,
  SUBSCRIPTION_TYPES,
} from '../reader/reader.events.js';
import { parseRows, type Row, withRow } from './index-rows.js';

type Handled = ReaderEvent | AccountErased;

/** How many revisions share a document. A batch of one user's clicks is then one write. */
const BLOCK = 128;
const BLOCKS_AT_ONCE = 64;
const MAX_FEEDS = 32;
/** Stands for the feeds of an event with over `MAX_FEEDS`, to keep a block small. No feed has this number. */
const MANY_FEEDS = 0;

interface Block {
  /** `USER:BLOCK`. */
  _id: string;
  user: string;
  block: number;
  /** The earliest time of its events, in milliseconds. */
  earliest: number;
  /** The sources that were added here. */
  sources: { id: string; feed: number; revision: number }[];
  /** The feeds that its events concern. */
  feeds: number[];
  rows: string;
}

/** A compact copy of each reader's stream, so that neither a history nor a replay reads that event by event. */
@Injectable()
export class ReaderIndexModel extends ReadModel<Block, Handled> {
  readonly name = 'reader-index';
  override readonly version = 3;
  override readonly oldestReadableVersion = 3;
  readonly types = [...SUBSCRIPTION_TYPES, ...CATEGORY_TYPES, ...RULE_RUN_TYPES, 'AccountErased'] as const;
  protected readonly schema = new Schema({
    _id: String,
    user: String,
    block: Number,
    earliest: Number,
    sources: Array,
    feeds: Array,
    rows: String,
  }).index({ user: 1, block: 1, earliest: 1 });

  /** Where a source was added to each of its feeds, in order, also if it has since been deleted. */
  async additions(user: string, id: string): Promise<Block['sources']> {
    const { collection } = await this.model();
    const options = { projection: { sources: 1 }, sort: { block: 1 } } as const;
    const blocks = await collection.find<Block>({ user, 'sources.id': id }, options).toArray();
    return blocks.flatMap(({ sources }) => sources.filter((source) => source.id === id));
  }

  /**
   * The revision of the user's last event at or before a time in milliseconds, if any. An event that a wrong clock dated in
   * the future still took place before those that follow it.
   */
  async revisionAt(user: string, time: number): Promise<number | undefined> {
    const { collection } = await this.model();
    const options = { projection: { rows: 1 }, sort: { block: -1 } } as const;
    const block = await collection.findOne<Block>({ user, earliest: { $lte: time } }, options);
    return parseRows(block?.rows ?? '').findLast((row) => row[1] <= time)?.[0];
  }

  /** The rows between two revisions, both included, in order. With `feed`, it passes over blocks that do not concern that. */
  async *rows(user: string, { from = 0, to = Infinity, feed }: RowFilter): AsyncGenerator<Row[]> {
    const { collection } = await this.model();
    const concerning = feed === undefined ? {} : { feeds: { $in: [feed, MANY_FEEDS] } };
    for (let next = Math.floor(from / BLOCK), more = true; more;) {
      const blocks = await collection
        .find<Block>({ user, block: { $gte: next, $lte: to / BLOCK }, ...concerning })
        .project<Block>({ block: 1, rows: 1 })
        .sort({ block: 1 })
        .limit(BLOCKS_AT_ONCE)
        .toArray();
      for (const { block, rows } of blocks) {
        yield parseRows(rows).filter((row) => row[0] >= from && row[0] <= to);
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
    const block = Math.floor(revision / BLOCK);
    const doc = before ?? { _id, user: data.user, block, earliest: Infinity, sources: [], feeds: [], rows: '' };
    if (type === 'SourceAdded') doc.sources.push({ id: data.source, feed: data.feed, revision });
    const feeds = isCategoryEvent(event) || isRuleRunEvent(event) ? [] : feedsOf(event);
    for (const feed of feeds.length > MAX_FEEDS ? [MANY_FEEDS] : feeds)
      if (!doc.feeds.includes(feed)) doc.feeds.push(feed);
    doc.earliest = Math.min(doc.earliest, Date.parse(at));
    doc.rows = withRow(doc.rows, event);
    return doc;
  }
}

interface RowFilter {
  from?: number;
  to?: number;
  feed?: number;
}
