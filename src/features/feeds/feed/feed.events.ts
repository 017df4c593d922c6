import type { Erasure, Event, EventKinds, Recorded } from '../../../platform/event-log/event.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { type Credentials, entryId, type EntryProcessing, type Watch } from './feed.contract.js';
import type { FeedDetails } from '../parsing/feed-document.js';
import type { EntryDetails, EntryVersion, NewEntry } from '../diff/feed-diff.js';
import type { EventStamp, PruningEvent, SparedEntriesErased } from './pruning.events.js';

/** Only older events have `sortKey`: the entry's date, raised to above that of every entry discovered before it. */
export type EntryDiscovered = Event<'EntryDiscovered', NewEntry & { feed: number; seq: number; sortKey?: number }>;
export type EntryRevised = Event<'EntryRevised', EntryVersion & { feed: number; seq: number }>;

/** Replaces an entry's details, which is no edit. */
export type EntryDescribed = Event<
  'EntryDescribed',
  { feed: number; seq: number; identity: string; details: EntryDetails }
>;

/** Comes before the entries that it counts. `offered` is what the document lists, of the sequences up to `head`. */
export type FeedFetched = Event<
  'FeedFetched',
  {
    feed: number;
    title: string | null;
    siteUrl: string | null;
    head: number;
    offered: Ranges;
    discovered: number;
    revised: number;
    /** A hub delivered the document, so `title` and `siteUrl` are those from before. */
    pushed?: true;
  }
>;

/** Holds only the fields that changed, so that each result is in the stream once. */
export type EntryProcessed = Event<'EntryProcessed', { feed: number; seq: number; changes: Partial<EntryProcessing> }>;

export type EntryEvent = EntryDiscovered | EntryRevised | EntryDescribed | EntryProcessed;

/**
 * In `entry-ID`: a copy of an event that its feed's stream is about to lose. A replay may meet it after the original, and
 * after later events of the entry. An upcast of an `EntryEvent` needs one of this event too.
 */
export type EntrySpared = Event<'EntrySpared', { feed: number; seq: number; original: EntryEvent & EventStamp }>;

/** With `schemeGuessed`, the address was imported without a scheme, so the feed may turn out to be on http. */
export type FeedRegistered = Event<
  'FeedRegistered',
  {
    feed: number;
    url: string;
    owner: string | null;
    credentials: Credentials | null;
    schemeGuessed?: true;
    watch?: Watch;
  }
>;

/** The text of a watched page, from which its next change is measured. It follows the entry that shows the change. */
export type BaselineRecorded = Event<'BaselineRecorded', { feed: number; text: string }>;

/** The clock ran ahead. Times of the feed that lie after this event's count as just before it. */
export type FeedClockCorrected = Event<'FeedClockCorrected', { feed: number }>;

/** In `feed-NUMBER`. */
export type FeedEvent =
  | FeedRegistered
  | Event<'FeedCredentialsChanged', { feed: number; credentials: Credentials | null }>
  | FeedFetched
  | EntryDiscovered
  | EntryRevised
  | EntryDescribed
  | EntryProcessed
  | Event<'FeedDescribed', { feed: number; details: FeedDetails }>
  | BaselineRecorded
  | PruningEvent
  | Event<'FeedFailed', { feed: number; reason: string }>
  | Event<'FeedGone', { feed: number; reason: string }>
  | Event<'FeedRecovered', { feed: number }>
  | FeedClockCorrected
  | Event<'FeedMoved', { feed: number; url: string }>;

/** In `feed-numbers`. */
export type FeedNumberTaken = Event<'FeedNumberTaken', { feed: number }>;

/** In `address-HASH`. The claim is what commits a public feed, and the latest one holds. */
export type FeedAddressClaimed = Event<'FeedAddressClaimed', { feed: number }>;

/** A shared feed is erased only after its `FeedsClosed`. */
export type FeedErased = Erasure<'FeedErased', { feed: number }>;

export const feedEvents: EventKinds<
  FeedEvent | FeedNumberTaken | FeedAddressClaimed | FeedErased | EntrySpared | SparedEntriesErased
> = {
  FeedRegistered: { secrets: ['credentials'] },
  FeedCredentialsChanged: { secrets: ['credentials'] },
  FeedFetched: {},
  EntryDiscovered: {},
  EntryRevised: {},
  EntryDescribed: {},
  EntryProcessed: {},
  FeedDescribed: {},
  BaselineRecorded: {},
  PruneProposed: {},
  PruneVetoed: {},
  EntriesPruned: {},
  FeedCompacted: { secrets: ['credentials'], truncates: true },
  EntrySpared: {},
  SparedEntriesErased: { erases: true },
  FeedFailed: {},
  FeedGone: {},
  FeedRecovered: {},
  FeedClockCorrected: {},
  FeedMoved: {},
  FeedNumberTaken: {},
  FeedAddressClaimed: {},
  FeedErased: { erases: true },
};

export const NUMBERS_STREAM = 'feed-numbers';

export function feedStream(feed: number): string {
  return `feed-${feed}`;
}

export function sparedStream(feed: number, seq: number): string {
  return `entry-${entryId(feed, seq)}`;
}

/** The event that was copied. Its position is 0, since an import gives a log new positions. */
export function originalOf({ data: { feed, original }, size }: Recorded<EntrySpared>): Recorded<EntryEvent> {
  return { ...original, stream: feedStream(feed), actor: null, position: 0, size };
}

export function isEntryEvent(event: Event): event is EntryEvent {
  return ['EntryDiscovered', 'EntryRevised', 'EntryDescribed', 'EntryProcessed'].includes(event.type);
}

export function addressStream(url: string): string {
  return `address-${sha256(url)}`;
}

export function feedErased(feed: number): FeedErased {
  return { type: 'FeedErased', data: { feed, streams: [feedStream(feed)] } };
}
