// Events say only what was touched. What is sent is its present state, so a change that comes twice does no harm, and one
// that is made while a client pages is put right by a later page.
import type { Position } from '../../../platform/event-log/event-log.js';
import type { EventRef, Stamped } from '../../../platform/event-log/event.js';
import { entryId, type FeedEdits, splitEntryId } from '../../feeds/feed/feed.contract.js';
import {
  between,
  includes,
  intersect,
  type Ranges,
  rangesOf,
  union,
  valuesOf,
} from '../../../platform/primitives/ranges.js';
import { headAt } from '../entries/as-of.js';
import { type EntrySet, type ReaderEvent, RELEASING_TYPES } from '../reader/reader.events.js';
import type { SubscribedFeed } from '../subscriptions/subscribed-feeds.js';

export interface Watched extends SubscribedFeed {
  edits: FeedEdits | undefined;
  /** The feed's last event that a reader can see the effect of. */
  latest: EventRef;
}

/** A stretch of history: the feeds' events after `since` and up to `until`, and some of the user's own. */
export interface Stretch {
  since: Position;
  until: Position;
  events: Stamped<ReaderEvent>[];
}

/** Changes come in the order of their keys, which is what lets a page go on where the last one ended. */
export type Key = [section: number, number: number];

export type Change = { key: Key } & (
  | { kind: 'category'; category: number }
  | { kind: 'removedSource'; source: string }
  | { kind: 'source'; subscribed: SubscribedFeed }
  | { kind: 'entry'; subscribed: SubscribedFeed; seq: number }
  | { kind: 'flags'; subscribed: SubscribedFeed; seq: number }
  | { kind: 'removedEntry'; entry: number }
);

const [CATEGORIES, REMOVED_SOURCES, SOURCES, ENTRIES] = [0, 1, 2, 3];
export const FIRST_KEY: Key = [CATEGORIES, 0];

/** What the user's own events touched. */
interface Touched {
  categories: Set<number>;
  removals: Change[];
  /** Feeds whose source was changed, and removed. */
  changed: Set<number>;
  left: Set<number>;
  flagged: EntrySet;
  /** Entries that lost a star or a bookmark, which is all that keeps one that has no source. */
  released: EntrySet;
  saved: EntrySet;
}

/** The changes after the key `after`. `categories` are the user's, all of which are new at the start of the log. */
export function* changesIn(stretch: Stretch, watched: Watched[], categories: number[], after: Key): Generator<Change> {
  const { since, events } = stretch;
  const touched = touchedBy(events);
  const subscribedFeeds = new Map(watched.map((each) => [each.feed._id, each]));
  const isLater = ({ key }: Pick<Change, 'key'>): boolean => (key[0] - after[0] || key[1] - after[1]) > 0;

  yield* ascending([...touched.categories, ...(since === 0 ? categories : [])])
    .map((category): Change => ({ key: [CATEGORIES, category], kind: 'category', category }))
    .filter(isLater);
  yield* touched.removals.filter(isLater);

  const feeds = ascending([...subscribedFeeds.keys(), ...Object.keys(touched.released).map(Number)]);
  for (const feed of feeds) {
    const [subscribed, key] = [subscribedFeeds.get(feed), [SOURCES, feed] as Key];
    if (!subscribed?.subscription.source || !isLater({ key })) continue;
    if (touched.changed.has(feed) || Math.max(subscribed.subscription.addedAt, subscribed.feed.changedAt) > since)
      yield { key, kind: 'source', subscribed };
  }

  const sent = splitEntryId(after[0] === ENTRIES ? after[1] : 0);
  for (const feed of feeds.filter((each) => each >= sent.feed)) {
    const subscribed = subscribedFeeds.get(feed);
    const visible = subscribed?.subscription.visible ?? [];
    const whole = subscribed ? intersect(wholeOn(subscribed, stretch, touched), visible) : [];
    const flagged = union(intersect(touched.flagged[feed] ?? [], visible), touched.released[feed] ?? []);
    const unsent = between(feed === sent.feed ? sent.seq + 1 : 1, Infinity);
    for (const seq of valuesOf(intersect(union(whole, flagged), unsent))) {
      const key: Key = [ENTRIES, entryId(feed, seq)];
      if (subscribed && includes(visible, seq))
        yield { key, kind: includes(whole, seq) ? 'entry' : 'flags', subscribed, seq };
      else yield { key, kind: 'removedEntry', entry: key[1] };
    }
  }
}

/** The entries that the client may lack, or have an older text of. */
function wholeOn(subscribed: Watched, { since, until }: Stretch, { left, saved }: Touched): Ranges {
  const { subscription, feed, edits } = subscribed;
  // The client drops a removed source's entries, also those that the user keeps.
  if (subscription.source === null && left.has(feed._id)) return subscription.visible;
  const edited = Object.entries(edits && edits.latest.position > since ? edits.editedAt : {})
    .filter(([, position]) => position > since && position <= until)
    .map(([seq]) => Number(seq));
  const arrived = between(headAt(subscribed, since) + 1, headAt(subscribed, until));
  return union(union(arrived, rangesOf(edited)), saved[feed._id] ?? []);
}

function touchedBy(events: Stamped<ReaderEvent>[]): Touched {
  const touched: Touched = {
    categories: new Set(),
    removals: [],
    changed: new Set(),
    left: new Set(),
    flagged: {},
    released: {},
    saved: {},
  };
  for (const { type, data, revision } of events) {
    if ('entries' in data) {
      add(RELEASING_TYPES.some((each) => each === type) ? touched.released : touched.flagged, data.entries);
      if ('saved' in data) add(touched.saved, data.entries);
    } else if (!('source' in data)) {
      touched.categories.add(data.category);
    } else if (type === 'SourceRemoved') {
      touched.removals.push({ key: [REMOVED_SOURCES, revision], kind: 'removedSource', source: data.source });
      touched.left.add(data.feed);
    } else if (type === 'SourceChanged') {
      touched.changed.add(data.feed);
    }
  }
  return touched;
}

function add(to: EntrySet, entries: EntrySet): void {
  for (const [feed, ranges] of Object.entries(entries)) to[Number(feed)] = union(to[Number(feed)] ?? [], ranges);
}

function ascending(numbers: number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}
