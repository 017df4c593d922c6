import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { includes, type Ranges } from '../../../platform/primitives/ranges.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { CommentErased, CommentWritten } from '../../comments/comment.events.js';
import type { CrawlErased, CrawlEvent } from '../../crawling/crawl/crawl.events.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import type { BaselineRecorded, EntryEvent, EntrySpared, FeedErased } from '../../feeds/feed/feed.events.js';
import { type EntriesPruned, type FeedCompacted, removedBy } from '../../feeds/feed/pruning.events.js';
import { entryOfTask } from '../../full-text/full-text.contract.js';
import type { RuleEvent } from '../../rules/definitions/rule.events.js';
import type { TaskErased, TaskEvent } from '../../scraping/tasks/task.events.js';
import type { ImportEnded } from '../../imports/runs/import.events.js';
import type { ShareEvent } from '../../sharing/share.events.js';

type Handled =
  | EntryEvent
  | BaselineRecorded
  | EntrySpared
  | EntriesPruned
  | FeedCompacted
  | FeedErased
  | Extract<TaskEvent, { type: 'ScrapeRequested' | 'PageScraped' | 'ProcessingStageCompleted' }>
  | TaskErased
  | Extract<CrawlEvent, { type: (typeof COUNTED_TYPES)[number] }>
  | CrawlErased
  | CommentWritten
  | CommentErased
  | ShareEvent
  | Extract<RuleEvent, { type: 'RuleCreated' | 'RuleChanged' | 'RuleDeleted' }>
  | ImportEnded
  | AccountErased;

/** How many entries share a document, so that a poll is one small write however old its feed is. */
const BLOCK = 64;

/** The events whose size counts. */
export const COUNTED_TYPES = [
  'EntryDiscovered',
  'EntryRevised',
  'EntryDescribed',
  'EntryProcessed',
  'BaselineRecorded',
  'ScrapeRequested',
  'PageScraped',
  'ProcessingStageCompleted',
  'CrawlRequested',
  'CrawlPagesFound',
  'CrawlPagesDisallowed',
  'CommentWritten',
  'ShareCreated',
  'RuleCreated',
  'RuleChanged',
  'ImportEnded',
] as const;

type CountedEvent = [revision: number, seq: number, bytes: number];

interface StoredBytes {
  /**
   * `FEED/BLOCK` for entries, `FEED@REVISION` for a watched page's text, the stream of a task, a crawl or a comment, or
   * the id of a share, a rule or an import.
   */
  _id: string;
  /** It belongs either to a feed or to a user. */
  feed?: number;
  user?: string;
  bytes: number;
  entries?: number;
  /** Those of the block's entries that are not pruned, by revision. */
  events?: CountedEvent[];
  /** Where a watched page's text is in its feed's stream. */
  revision?: number;
}

/** How much the log holds for each feed and each user: the size of the events' data, before any compression. */
@Injectable()
export class StoredBytesModel extends ReadModel<StoredBytes, Handled> {
  readonly name = 'stored-bytes';
  override readonly version = 3;
  readonly types = [
    ...COUNTED_TYPES,
    'EntrySpared',
    'EntriesPruned',
    'FeedCompacted',
    'FeedErased',
    'TaskErased',
    'CrawlErased',
    'CommentErased',
    'ShareRevoked',
    'RuleDeleted',
    'AccountErased',
  ] as const;
  protected override readonly begins = ['ScrapeRequested', 'CommentWritten'] as const;
  protected readonly schema = new Schema<StoredBytes>({
    _id: String,
    feed: { type: Number, index: { sparse: true } },
    user: { type: String, index: { sparse: true } },
    bytes: Number,
    entries: Number,
    events: Array,
    revision: Number,
  });

  async total(filter: mongo.Document = {}): Promise<number> {
    const [sum] = await (
      await this.model()
    )
      .aggregate<{ bytes: number }>()
      .match(filter)
      .group({ _id: null, bytes: { $sum: '$bytes' } });
    return sum?.bytes ?? 0;
  }

  async ofFeeds(feeds: number[]): Promise<Map<number, { entries: number; bytes: number }>> {
    const sums = await (
      await this.model()
    )
      .aggregate<{ _id: number; entries: number; bytes: number }>()
      .match({ feed: { $in: feeds } })
      .group({ _id: '$feed', entries: { $sum: '$entries' }, bytes: { $sum: '$bytes' } });
    return new Map(sums.map((sum) => [sum._id, sum]));
  }

  protected idsOf(event: Recorded<Handled>): string[] {
    const { type, data, stream } = event;
    switch (type) {
      case 'EntryDiscovered':
      case 'EntryRevised':
      case 'EntryDescribed':
      case 'EntryProcessed':
      case 'EntrySpared':
        return [`${data.feed}/${blockOf(data.seq)}`];
      case 'BaselineRecorded':
        return [`${data.feed}@${event.revision}`];
      case 'EntriesPruned':
      case 'FeedCompacted':
        return blocksOf(removedBy(event)).map((block) => `${data.feed}/${block}`);
      case 'TaskErased':
      case 'CrawlErased':
      case 'CommentErased':
        return data.streams;
      case 'ShareCreated':
      case 'ShareRevoked':
      case 'ImportEnded':
        return [data.id];
      case 'RuleCreated':
      case 'RuleChanged':
      case 'RuleDeleted':
        return [data.rule];
      case 'FeedErased':
      case 'AccountErased':
        return [];
      default:
        return [stream];
    }
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    if (type === 'FeedErased') return { feed: data.feed };
    if (type === 'FeedCompacted' && data.summary.watch)
      return { feed: data.feed, revision: { $lt: data.truncation.firstRevision } };
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(before: StoredBytes | undefined, event: Recorded<Handled>, _id: string): StoredBytes | undefined {
    const { type, data, size } = event;
    switch (type) {
      case 'EntryDiscovered':
      case 'EntryRevised':
      case 'EntryDescribed':
      case 'EntryProcessed':
        return withEvents(before ?? { _id, feed: data.feed, bytes: 0 }, [
          ...(before?.events ?? []),
          [event.revision, data.seq, size],
        ]);
      case 'BaselineRecorded':
        return { _id, feed: data.feed, revision: event.revision, bytes: size };
      case 'EntrySpared':
        return withCopy(before ?? { _id, feed: data.feed, bytes: 0 }, event);
      case 'EntriesPruned':
      case 'FeedCompacted': {
        const remaining = before?.events?.filter(([, seq]) => !includes(removedBy(event), seq));
        return before && withEvents(before, remaining ?? []);
      }
      case 'ScrapeRequested':
        return data.user === null
          ? { _id, feed: splitEntryId(entryOfTask(data.task) ?? 0).feed, bytes: size }
          : { _id, user: data.user, bytes: size };
      case 'CrawlRequested':
        return { _id, user: data.user, bytes: size };
      case 'CrawlPagesFound':
      case 'CrawlPagesDisallowed':
      case 'PageScraped':
      case 'ProcessingStageCompleted':
        return before && { ...before, bytes: before.bytes + size };
      case 'CommentWritten':
        return { _id, user: data.author, bytes: size };
      case 'ShareCreated':
      case 'RuleCreated':
      case 'RuleChanged':
      case 'ImportEnded':
        return { _id, user: data.user, bytes: size };
      default:
        return undefined;
    }
  }
}

function blockOf(seq: number): number {
  return Math.floor(seq / BLOCK);
}

function blocksOf(entries: Ranges): number[] {
  const blocks = new Set<number>();
  for (const [from, to] of entries) for (let block = blockOf(from); block <= blockOf(to); block++) blocks.add(block);
  return [...blocks];
}

/** A spared entry counts as its original events do, whether or not a replay has met those. */
function withCopy(block: StoredBytes, { data: { seq, original } }: EntrySpared): StoredBytes | undefined {
  const others = block.events?.filter(([revision]) => revision !== original.revision) ?? [];
  others.push([original.revision, seq, Buffer.byteLength(JSON.stringify(original.data))]);
  return withEvents(
    block,
    others.sort((a, b) => a[0] - b[0]),
  );
}

function withEvents(block: StoredBytes, events: CountedEvent[]): StoredBytes | undefined {
  const bytes = events.reduce((sum, [, , size]) => sum + size, 0);
  return events.length > 0
    ? { ...block, bytes, entries: new Set(events.map(([, seq]) => seq)).size, events }
    : undefined;
}
