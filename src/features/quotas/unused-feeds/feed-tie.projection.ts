import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { valuesOf } from '../../../platform/primitives/ranges.js';
import { ReadModel, type Stored } from '../../../platform/projections/read-models/read-model.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import {
  type CommentErased,
  type CommentPosted,
  type CommentWritten,
  textStream,
} from '../../comments/comment.events.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { type FeedErased, type FeedEvent, feedStream } from '../../feeds/feed/feed.events.js';
import type { FeedCompacted } from '../../feeds/feed/pruning.events.js';
import type { FeedsClosed } from '../../feeds/registry/closing.events.js';
import {
  feedsOf,
  type MarkEvent,
  RELEASING_TYPES,
  type SourceAdded,
  type SourceRemoved,
} from '../../reading/reader/reader.events.js';

type Handled =
  | Extract<FeedEvent, { type: 'FeedRegistered' }>
  | FeedCompacted
  | FeedsClosed
  | FeedErased
  | SourceAdded
  | SourceRemoved
  | MarkEvent
  | CommentWritten
  | CommentPosted
  | CommentErased
  | AccountErased;

/** A tie is one reason that a feed may still be in use: a reader or a comment. A shared feed also has a row of its own. */
export interface FeedTie {
  /** A shared feed's stream, `USER:FEED` for a reader, or a comment's stream. */
  _id: string;
  feed: number;
  /** Null for the feed itself, and for an erased comment. */
  user: string | null;
  /**
   * The feed itself is `open` or `closed`. A reader is `subscribed`, or else `unsubscribed` and may still keep entries.
   * A comment is `written`, then `posted`, then `erased`. A private one stays `written`, since it has no place in a thread.
   */
  state: 'open' | 'closed' | 'subscribed' | 'unsubscribed' | 'written' | 'posted' | 'erased';
  /** The time of its latest change, in epoch milliseconds. */
  since: number;
}

/** The shared feeds, and for every feed who uses it or did. It holds only ids. */
@Injectable()
export class FeedTiesModel extends ReadModel<FeedTie, Handled> {
  readonly name = 'feed-ties';
  readonly types = [
    'FeedRegistered',
    'FeedCompacted',
    'FeedsClosed',
    'FeedErased',
    'SourceAdded',
    'SourceRemoved',
    'EntriesBookmarked',
    'EntriesStarred',
    'EntriesLabelled',
    ...RELEASING_TYPES,
    'CommentWritten',
    'CommentPosted',
    'CommentErased',
    'AccountErased',
  ] as const;
  protected override readonly begins = ['FeedRegistered', 'SourceAdded'] as const;
  protected readonly schema = new Schema<FeedTie>({
    _id: String,
    feed: { type: Number, index: true },
    user: { type: String, index: true },
    state: String,
    since: Number,
  }).index({ state: 1, feed: 1 });

  async where(filter: mongo.Document): Promise<Stored<FeedTie>[]> {
    return (await this.model()).find(filter).lean<Stored<FeedTie>[]>();
  }

  async feedsWhere(filter: mongo.Document): Promise<number[]> {
    return (await this.model()).distinct('feed', filter);
  }

  protected idsOf(event: Recorded<Handled>): string[] {
    const { type, data } = event;
    switch (type) {
      case 'FeedRegistered':
        return data.owner === null ? [event.stream] : [];
      case 'FeedCompacted':
        return data.summary.owner === null ? [event.stream] : [];
      case 'FeedsClosed':
        return Array.from(valuesOf(data.feeds), feedStream);
      case 'CommentWritten':
      case 'CommentPosted':
        return [textStream(data.text)];
      case 'CommentErased':
        return data.streams;
      case 'FeedErased':
      case 'AccountErased':
        return [];
      case 'EntriesBookmarked':
      case 'EntriesStarred':
      case 'EntriesLabelled':
        // Saving a page and importing entries are the ways to use a feed without first subscribing to it.
        return data.saved ? feedsOf(event).map((feed) => `${data.user}:${feed}`) : [];
      default:
        return feedsOf(event).map((feed) => `${data.user}:${feed}`);
    }
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    if (type === 'FeedErased') return { feed: data.feed };
    return type === 'AccountErased' ? { user: data.user, state: { $in: ['subscribed', 'unsubscribed'] } } : undefined;
  }

  protected evolve(before: FeedTie | undefined, event: Recorded<Handled>, _id: string): FeedTie | undefined {
    const { type, data } = event;
    const since = Date.parse(event.at);
    const tie = (feed: number, user: string | null, state: FeedTie['state']): FeedTie => ({
      _id,
      feed,
      user,
      state,
      since,
    });
    const feedInId = (): number => Number(/\d+$/.exec(_id)?.[0]);
    switch (type) {
      case 'FeedRegistered':
        return tie(data.feed, null, 'open');
      case 'FeedCompacted':
        // It stands in for a registration that a replay no longer meets.
        return before?.state === 'closed' ? before : tie(data.feed, null, 'open');
      case 'FeedsClosed':
        return tie(feedInId(), null, 'closed');
      case 'SourceAdded':
        return tie(data.feed, data.user, 'subscribed');
      case 'SourceRemoved':
        return tie(data.feed, data.user, 'unsubscribed');
      case 'CommentWritten':
        return tie(splitEntryId(data.entry).feed, data.author, 'written');
      case 'CommentPosted':
        return tie(splitEntryId(data.entry).feed, before?.user ?? null, 'posted');
      case 'CommentErased':
        // A replay may lack the erased text, and then knows only of a comment that was posted.
        return before && before.state !== 'written' ? tie(before.feed, null, 'erased') : undefined;
      case 'FeedErased':
      case 'AccountErased':
        return undefined;
      default:
        return before?.state === 'subscribed' ? before : tie(feedInId(), data.user, 'unsubscribed');
    }
  }
}
