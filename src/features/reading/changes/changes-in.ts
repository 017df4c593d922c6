// Events say only what was touched, and a change carries that thing's present state. So a change that comes twice does no
// harm, and one that is made while a client pages is corrected by a later page.
import type { Position } from '../../../platform/event-log/event-log.js';
import type { EventRef, Stamped } from '../../../platform/event-log/event.js';
import { entryId, type FeedEdits, splitEntryId } from '../../feeds/feed/feed.contract.js';
import {
  between,
  includes,
  intersect,
  type Ranges,
  subtract,
  union,
  valuesOf,
} from '../../../platform/primitives/ranges.js';
import { headAt } from '../entries/as-of.js';
import { type EntrySet, type ReaderEvent, RELEASING_TYPES } from '../reader/reader.events.js';
import { isCurrent } from '../reader/subscription.js';
import { startOf } from '../subscriptions/starts.js';
import type { SubscribedFeed } from '../subscriptions/subscribed-feeds.js';
import type { Prune } from '../../feeds/feed/pruning.events.js';

export interface SyncedFeed extends SubscribedFeed {
  edits: FeedEdits | undefined;
  prunes: Prune[];
  /** The feed's last event that changed what a user sees. */
  latest: EventRef;
}

/** The part of the log that is being synced: the feeds' events after `since` and up to `until`, and some of the user's own. */
export interface LogSpan {
  since: Position;
  until: Position;
  events: Stamped<ReaderEvent>[];
  /** The entries whose `duplicateOf` may have changed, because one of `events` removed or resumed another source. */
  copies: EntrySet;
}

/** Changes are ordered by their keys, so that a page can go on where the last one ended. */
export type ChangeKey = [section: number, number: number];

export type Change = { key: ChangeKey } & (
  | { kind: 'category'; category: number }
  | { kind: 'removedSource'; source: string }
  | { kind: 'source'; subscribed: SubscribedFeed }
  | { kind: 'entry'; subscribed: SubscribedFeed; seq: number }
  | { kind: 'flags'; subscribed: SubscribedFeed; seq: number }
  | { kind: 'removedEntry'; entry: number }
);

const [CATEGORIES, REMOVED_SOURCES, SOURCES, ENTRIES] = [0, 1, 2, 3];
export const FIRST_KEY: ChangeKey = [CATEGORIES, 0];

/** The changes that come from the user's own events. */
interface OwnChanges {
  categories: Set<number>;
  /** By source. */
  removals: Map<string, Change>;
  /** Feeds whose source was changed. */
  changed: Set<number>;
  /** Feeds whose source was removed. */
  unsubscribed: Set<number>;
  flagged: EntrySet;
  /** Entries that lost a flag that keeps them, and so may be gone if they have no source. */
  released: EntrySet;
  saved: EntrySet;
}

/** The changes after the key `after`. `categories` are the user's, all of which are new at the start of the log. */
export function* changesIn(
  span: LogSpan,
  syncedFeeds: SyncedFeed[],
  categories: number[],
  after: ChangeKey,
): Generator<Change> {
  const { since, events } = span;
  const own = ownChangesIn(events);
  const subscribedFeeds = new Map(syncedFeeds.map((each) => [each.feed._id, each]));
  const isLater = ({ key }: Pick<Change, 'key'>): boolean => (key[0] - after[0] || key[1] - after[1]) > 0;

  yield* ascending([...own.categories, ...(since === 0 ? categories : [])])
    .map((category): Change => ({ key: [CATEGORIES, category], kind: 'category', category }))
    .filter(isLater);
  // A source may lose one of its feeds and keep others.
  const sources = new Set(syncedFeeds.map(({ subscription }) => subscription.source));
  yield* [...own.removals].flatMap(([source, removal]) => (!sources.has(source) && isLater(removal) ? removal : []));

  const feeds = ascending([...subscribedFeeds.keys(), ...Object.keys(own.released).map(Number)]);
  for (const feed of feeds) {
    const [subscribed, key] = [subscribedFeeds.get(feed), [SOURCES, feed] as ChangeKey];
    if (!subscribed || !isCurrent(subscribed.subscription) || !isLater({ key })) continue;
    if (own.changed.has(feed) || Math.max(subscribed.subscription.addedAt, subscribed.feed.changedAt) > since)
      yield { key, kind: 'source', subscribed };
  }

  const lastSent = splitEntryId(after[0] === ENTRIES ? after[1] : 0);
  for (const feed of feeds.filter((each) => each >= lastSent.feed)) {
    const subscribed = subscribedFeeds.get(feed);
    const visible = subscribed ? subtract(subscribed.subscription.visible, subscribed.feed.pruned) : [];
    const newOrEdited = subscribed ? intersect(newOrEditedEntries(subscribed, span, own), visible) : [];
    const flagged = union(intersect(own.flagged[feed] ?? [], visible), own.released[feed] ?? []);
    const unsent = between(feed === lastSent.feed ? lastSent.seq + 1 : 1, Infinity);
    const touched = union(union(newOrEdited, flagged), subscribed ? prunedEntries(subscribed, span) : []);
    for (const seq of valuesOf(intersect(touched, unsent))) {
      const key: ChangeKey = [ENTRIES, entryId(feed, seq)];
      if (subscribed && includes(visible, seq))
        yield { key, kind: includes(newOrEdited, seq) ? 'entry' : 'flags', subscribed, seq };
      else yield { key, kind: 'removedEntry', entry: key[1] };
    }
  }
}

/** The pruned entries that the client may still have. */
function prunedEntries({ subscription, prunes }: SyncedFeed, { since, until }: LogSpan): Ranges {
  const { addedAt } = startOf(subscription, 1);
  const pruned = prunes
    .filter(({ position }) => since > 0 && position > Math.max(since, addedAt) && position <= until)
    .reduce<Ranges>((all, { entries }) => union(all, entries), []);
  return intersect(pruned, subscription.visible);
}

/** The entries that the client may lack, or have an older text of. */
function newOrEditedEntries(
  subscribed: SyncedFeed,
  { since, until, copies }: LogSpan,
  { unsubscribed, saved }: OwnChanges,
): Ranges {
  const { subscription, feed, edits } = subscribed;
  // The client drops a removed source's entries, also those that the user keeps.
  if (subscription.source === null && unsubscribed.has(feed._id)) return subscription.visible;
  const edited = union(edits?.editedBetween(since, until) ?? [], copies[feed._id] ?? []);
  const arrived = between(headAt(subscribed, since) + 1, headAt(subscribed, until));
  return union(union(arrived, edited), saved[feed._id] ?? []);
}

function ownChangesIn(events: Stamped<ReaderEvent>[]): OwnChanges {
  const own: OwnChanges = {
    categories: new Set(),
    removals: new Map(),
    changed: new Set(),
    unsubscribed: new Set(),
    flagged: {},
    released: {},
    saved: {},
  };
  for (const { type, data, revision } of events) {
    if ('entries' in data) {
      addEntries(RELEASING_TYPES.some((each) => each === type) ? own.released : own.flagged, data.entries);
      if ('saved' in data) addEntries(own.saved, data.entries);
    } else if ('category' in data && !('source' in data)) {
      own.categories.add(data.category);
    } else if (type === 'SourceRemoved') {
      // Deleting a source is one event for each of its feeds.
      own.removals.delete(data.source);
      own.removals.set(data.source, { key: [REMOVED_SOURCES, revision], kind: 'removedSource', source: data.source });
      own.unsubscribed.add(data.feed);
    } else if (type === 'SourceChanged') {
      own.changed.add(data.feed);
    }
  }
  return own;
}

function addEntries(to: EntrySet, entries: EntrySet): void {
  for (const [feed, ranges] of Object.entries(entries)) to[Number(feed)] = union(to[Number(feed)] ?? [], ranges);
}

function ascending(numbers: number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}
