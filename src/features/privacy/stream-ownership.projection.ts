import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import {
  type AccountClosed,
  type AccountErased,
  type AccountEvent,
  accountStream,
  type UsernameEvent,
  usernameStream,
} from '../accounts/account/account.events.js';
import {
  type CommentErased,
  type CommentPosted,
  type CommentWritten,
  type PrivateCommentPosted,
  textStream,
} from '../comments/comment.events.js';
import type { CrawlErased, CrawlEvent } from '../crawling/crawl/crawl.events.js';
import type { Recorded } from '../../platform/event-log/event.js';
import { type FeedErased, type FeedEvent, feedStream } from '../feeds/feed/feed.events.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import { feedsOf, type MarkEvent, type SourceAdded, type SourceRemoved } from '../reading/reader/reader.events.js';
import type { IdempotencyKeyClaimed, TaskErased, TaskEvent } from '../scraping/tasks/task.events.js';
import type { FeedCompacted } from '../feeds/feed/pruning.events.js';

type Handled =
  | Extract<AccountEvent | UsernameEvent, { type: 'UserRegistered' | 'UsernameClaimed' }>
  | Extract<FeedEvent | TaskEvent, { type: 'FeedRegistered' | 'ScrapeRequested' }>
  | AccountClosed
  | AccountErased
  | SourceAdded
  | SourceRemoved
  | Extract<MarkEvent, { type: 'EntriesBookmarked' | 'EntriesStarred' | 'EntriesLabelled' }>
  | FeedCompacted
  | FeedErased
  | CommentWritten
  | CommentPosted
  | PrivateCommentPosted
  | CommentErased
  | Extract<CrawlEvent, { type: 'CrawlRequested' }>
  | CrawlErased
  | IdempotencyKeyClaimed
  | TaskErased;

export type StreamOwnership = {
  /** The stream. */
  _id: string;
  /** Null for an erased feed. */
  user: string | null;
  /**
   * `uncommitted` until the command that created the stream has made its last append, and then `held`. A private feed with no subscription, such
   * as one of saved pages, is `kept` for its stars and bookmarks. An account is `closed` until it is `erased`.
   * Of erased streams, only accounts and feeds stay listed.
   */
  state: 'uncommitted' | 'held' | 'kept' | 'closed' | 'erased';
  /** When the stream entered that state, in epoch milliseconds. */
  since: number;
} & (
  | { kind: 'account'; claim: string | null }
  | { kind: 'feed'; feed: number }
  | { kind: 'comment'; entry: number }
  | { kind: 'crawl' }
  | { kind: 'scraping' }
);

/** Which streams belong to whom. It holds only ids, and keeps a stream until an erasure names it, whatever else happens. */
@Injectable()
export class StreamOwnershipModel extends ReadModel<StreamOwnership, Handled> {
  readonly name = 'holdings';
  readonly types = [
    'UserRegistered',
    'UsernameClaimed',
    'AccountClosed',
    'AccountErased',
    'FeedRegistered',
    'SourceAdded',
    'SourceRemoved',
    'EntriesBookmarked',
    'EntriesStarred',
    'EntriesLabelled',
    'FeedCompacted',
    'FeedErased',
    'CommentWritten',
    'CommentPosted',
    'PrivateCommentPosted',
    'CommentErased',
    'CrawlRequested',
    'CrawlErased',
    'ScrapeRequested',
    'IdempotencyKeyClaimed',
    'TaskErased',
  ] as const;
  protected override readonly begins = ['FeedRegistered', 'ScrapeRequested', 'IdempotencyKeyClaimed'] as const;
  protected readonly schema = new Schema<StreamOwnership>({
    _id: String,
    user: { type: String, index: true },
    state: String,
    since: Number,
    kind: String,
    claim: String,
    feed: Number,
    entry: Number,
  })
    .index({ state: 1, position: 1 })
    .index({ state: 1, since: 1 });

  async where(filter: mongo.Document): Promise<StreamOwnership[]> {
    return (await this.model()).find(filter).lean<StreamOwnership[]>();
  }

  protected idsOf(event: Recorded<Handled>): string[] {
    const { type, data, stream } = event;
    switch (type) {
      case 'UserRegistered':
      case 'UsernameClaimed':
      case 'AccountClosed':
        return [accountStream(data.user)];
      case 'FeedRegistered':
        return data.owner === null ? [] : [stream];
      case 'FeedCompacted':
        return data.summary.owner === null ? [] : [stream];
      case 'SourceAdded':
      case 'SourceRemoved':
        return [feedStream(data.feed)];
      case 'EntriesBookmarked':
      case 'EntriesStarred':
      case 'EntriesLabelled':
        return data.saved ? feedsOf(event).map(feedStream) : [];
      case 'CommentWritten':
      case 'CommentPosted':
      case 'PrivateCommentPosted':
        return [textStream(data.text)];
      case 'ScrapeRequested':
        return data.user === null ? [] : [stream];
      case 'CrawlRequested':
      case 'IdempotencyKeyClaimed':
        return [stream];
      case 'AccountErased':
      case 'FeedErased':
      case 'CommentErased':
      case 'CrawlErased':
      case 'TaskErased':
        return data.streams;
    }
  }

  protected evolve(
    before: StreamOwnership | undefined,
    event: Recorded<Handled>,
    _id: string,
  ): StreamOwnership | undefined {
    const { type, data, stream, actor } = event;
    const since = Date.parse(event.at);
    const become = (state: StreamOwnership['state']): StreamOwnership | undefined =>
      before?.state === 'erased' ? before : before && { ...before, state, since };
    const account = (user: string, state: StreamOwnership['state'], claim: string | null): StreamOwnership => {
      return { _id, user, state, since, kind: 'account', claim };
    };
    switch (type) {
      case 'UserRegistered':
        return account(data.user, 'uncommitted', usernameStream(data.username));
      case 'UsernameClaimed':
        return account(data.user, 'held', stream);
      case 'AccountClosed':
        return become('closed');
      case 'AccountErased':
        return _id === accountStream(data.user) ? account(data.user, 'erased', null) : undefined;
      case 'FeedRegistered':
        return { _id, user: data.owner, state: 'uncommitted', since, kind: 'feed', feed: data.feed };
      case 'FeedCompacted':
        // A replay that lacks the registration cannot tell whether there is a source. The sweeper checks each kept feed.
        return { _id, user: data.summary.owner, state: 'kept', since, kind: 'feed', feed: data.feed };
      case 'SourceAdded':
      case 'CommentPosted':
      case 'PrivateCommentPosted':
        return become('held');
      case 'SourceRemoved':
      case 'EntriesBookmarked':
      case 'EntriesStarred':
      case 'EntriesLabelled':
        return become('kept');
      case 'FeedErased':
        return _id === feedStream(data.feed)
          ? { _id, user: null, state: 'erased', since, kind: 'feed', feed: data.feed }
          : undefined;
      case 'CommentWritten':
        return { _id, user: data.author, state: 'uncommitted', since, kind: 'comment', entry: data.entry };
      case 'ScrapeRequested':
        return { _id, user: data.user, state: 'held', since, kind: 'scraping' };
      case 'CrawlRequested':
        return { _id, user: data.user, state: 'held', since, kind: 'crawl' };
      case 'IdempotencyKeyClaimed':
        return { _id, user: actor, state: 'held', since, kind: 'scraping' };
      case 'CommentErased':
      case 'CrawlErased':
      case 'TaskErased':
        return undefined;
    }
  }
}
