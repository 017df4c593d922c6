import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { between, intersect, type Ranges, union } from '../../../platform/primitives/ranges.js';
import type { EntrySpared, FeedEvent } from '../../feeds/feed/feed.events.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { feedsOf, type ReaderEvent, readerStream, type SubscriptionEvent } from '../reader/reader.events.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';

/** Changes that come within this time of a user's last notice share the next one. */
const NOTICE_GAP_MS = 100;

/** What some events did to a feed: the entries that they touched, and the position of the first. */
interface FeedChange {
  entries: Ranges;
  position: Position;
}

/** A user who has listeners on this node. */
interface Audience {
  user: string;
  listeners: Set<() => void>;
  /** Every feed that the user has had anything of since the first listener came. */
  feeds: Set<number>;
  loaded: Promise<void>;
  /** What has happened since the last notice: in the user's own stream, and in those feeds. */
  hasOwnChanges: boolean;
  feedChanges: Map<number, FeedChange>;
  /** A notice is being prepared, or the gap after one has not passed. */
  isBusy: boolean;
}

/** Tells listeners when `GET /changes` has more for their user. It follows the log, so the change may be any node's. */
@Injectable()
export class ChangeNotices {
  /** By the user's stream. */
  private readonly audiences = new Map<string, Audience>();
  private readonly audiencesOfFeeds = new Map<number, Set<Audience>>();
  /** Collected for each feed first, so that a poll's events are passed to each of its subscribers once. */
  private readonly feedChanges = new Map<number, FeedChange>();

  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly queries: QueryBus,
    tail: LogTail,
  ) {
    tail.listen((event) => this.audiences.size > 0 && this.note(event));
  }

  /** Once this resolves, no change is missed. Gives the function that removes the listener. */
  async listen(user: string, listener: () => void): Promise<() => void> {
    const audience = this.audiences.get(readerStream(user)) ?? this.newAudience(user);
    audience.listeners.add(listener);
    const remove = (): void => {
      if (audience.listeners.delete(listener) && audience.listeners.size === 0) this.drop(audience);
    };
    await audience.loaded.catch((error: unknown) => {
      remove();
      throw error;
    });
    return remove;
  }

  private newAudience(user: string): Audience {
    const audience: Audience = {
      user,
      listeners: new Set(),
      feeds: new Set(),
      loaded: this.subscriptions.byFeed(user).then((subscriptions) => this.watch(audience, subscriptions.keys())),
      hasOwnChanges: false,
      feedChanges: new Map(),
      isBusy: false,
    };
    this.audiences.set(readerStream(user), audience);
    return audience;
  }

  private watch(audience: Audience, feeds: Iterable<number>): void {
    for (const feed of feeds) {
      audience.feeds.add(feed);
      this.audiencesOfFeeds.set(feed, (this.audiencesOfFeeds.get(feed) ?? new Set()).add(audience));
    }
  }

  private drop(audience: Audience): void {
    this.audiences.delete(readerStream(audience.user));
    for (const feed of audience.feeds) {
      const others = this.audiencesOfFeeds.get(feed);
      if (others?.delete(audience) && others.size === 0) this.audiencesOfFeeds.delete(feed);
    }
  }

  private note(event: Recorded): void {
    if (event.unreadable) return;
    const audience = this.audiences.get(event.stream);
    if (audience) {
      const own = event as Recorded<ReaderEvent>;
      if ('feed' in own.data || 'entries' in own.data) this.watch(audience, feedsOf(own as SubscriptionEvent));
      audience.hasOwnChanges = true;
      return this.notifySoon(audience);
    }
    const ofFeed = event as Recorded<FeedEvent | EntrySpared>;
    const entries = entriesTouchedBy(ofFeed);
    if (!entries || !this.audiencesOfFeeds.has(ofFeed.data.feed)) return;
    if (this.feedChanges.size === 0) setImmediate(() => this.passOnFeedChanges());
    addChange(this.feedChanges, ofFeed.data.feed, { entries, position: event.position });
  }

  private passOnFeedChanges(): void {
    for (const [feed, change] of this.feedChanges) {
      for (const audience of this.audiencesOfFeeds.get(feed) ?? []) {
        addChange(audience.feedChanges, feed, change);
        this.notifySoon(audience);
      }
    }
    this.feedChanges.clear();
  }

  private notifySoon(audience: Audience): void {
    if (audience.isBusy) return;
    audience.isBusy = true;
    // The tail is still passing its events to the caches that `concerns` reads.
    setImmediate(() => void this.notify(audience));
  }

  private async notify(audience: Audience): Promise<void> {
    const { user, hasOwnChanges, feedChanges } = audience;
    Object.assign(audience, { hasOwnChanges: false, feedChanges: new Map() });
    // If the read models cannot tell, a needless notice is better than a lost one.
    const isConcerned = hasOwnChanges || (await this.concerns(user, feedChanges).catch(() => true));
    if (isConcerned) for (const listener of audience.listeners) listener();
    const resume = (): void => {
      audience.isBusy = false;
      if (audience.hasOwnChanges || audience.feedChanges.size > 0) this.notifySoon(audience);
    };
    if (isConcerned) setTimeout(resume, NOTICE_GAP_MS).unref();
    else resume();
  }

  /** Whether the user has one of the touched entries, or a source that now shows something else. */
  private async concerns(user: string, changes: Map<number, FeedChange>): Promise<boolean> {
    const subscriptions = await this.subscriptions.byFeed(user);
    for (const [feed, { entries }] of changes)
      if (intersect(entries, subscriptions.get(feed)?.visible ?? []).length > 0) return true;
    const withSource = [...changes.keys()].filter((feed) => subscriptions.get(feed)?.source);
    const feeds = await this.queries.execute(new GetFeeds(withSource));
    return feeds.some((feed) => feed && feed.changedAt >= (changes.get(feed._id) as FeedChange).position);
  }
}

/** Empty for an event that may change what a source shows, and undefined for one that `GET /changes` never reports. */
function entriesTouchedBy({ type, data }: FeedEvent | EntrySpared): Ranges | undefined {
  switch (type) {
    case 'EntryDiscovered':
    case 'EntryRevised':
    case 'EntryProcessed':
    case 'EntrySpared':
      return between(data.seq, data.seq);
    case 'EntriesPruned':
      return data.entries;
    case 'FeedFetched':
    case 'FeedDescribed':
    case 'FeedCompacted':
    case 'FeedFailed':
    case 'FeedGone':
    case 'FeedRecovered':
    case 'FeedMoved':
    case 'FeedClockCorrected':
      return [];
    default:
      return undefined;
  }
}

function addChange(changes: Map<number, FeedChange>, feed: number, change: FeedChange): void {
  const before = changes.get(feed);
  changes.set(feed, before ? { entries: union(before.entries, change.entries), position: before.position } : change);
}
