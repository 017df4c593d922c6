import type { Erasure, Event, EventKinds } from '../../../platform/event-log/event.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import type { Credentials, EntryProcessing } from './feed.contract.js';
import type { EntryVersion } from '../identity/feed-diff.js';

export type EntryDiscovered = Event<'EntryDiscovered', EntryVersion & { feed: number; seq: number; sortKey: number }>;
export type EntryRevised = Event<'EntryRevised', EntryVersion & { feed: number; seq: number }>;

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
  }
>;

/** Holds only the fields that changed, so that each result is in the stream once. */
export type EntryProcessed = Event<'EntryProcessed', { feed: number; seq: number; changes: Partial<EntryProcessing> }>;

/** Retention has removed `entries` for good. No sequence is in two of these events. */
export type EntriesPruned = Event<'EntriesPruned', { feed: number; entries: Ranges }>;

/** In `feed-NUMBER`. */
export type FeedEvent =
  | Event<'FeedRegistered', { feed: number; url: string; owner: string | null; credentials: Credentials | null }>
  | Event<'FeedCredentialsChanged', { feed: number; credentials: Credentials }>
  | FeedFetched
  | EntryDiscovered
  | EntryRevised
  | EntryProcessed
  | EntriesPruned
  | Event<'FeedFailed', { feed: number; reason: string }>
  | Event<'FeedGone', { feed: number; reason: string }>
  | Event<'FeedRecovered', { feed: number }>
  | Event<'FeedClockCorrected', { feed: number }>
  | Event<'FeedMoved', { feed: number; url: string }>;

/** In `feed-numbers`. */
export type FeedNumberTaken = Event<'FeedNumberTaken', { feed: number }>;

/** In `address-HASH`. The claim is what commits a public feed, and the latest one holds. */
export type FeedAddressClaimed = Event<'FeedAddressClaimed', { feed: number }>;

/** Only a private feed is ever erased. */
export type FeedErased = Erasure<'FeedErased', { feed: number }>;

export const feedEvents: EventKinds<FeedEvent | FeedNumberTaken | FeedAddressClaimed | FeedErased> = {
  FeedRegistered: { secrets: ['credentials'] },
  FeedCredentialsChanged: { secrets: ['credentials'] },
  FeedFetched: {},
  EntryDiscovered: {},
  EntryRevised: {},
  EntryProcessed: {},
  EntriesPruned: {},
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

export function addressStream(url: string): string {
  return `address-${sha256(url)}`;
}

export function feedErased(feed: number): FeedErased {
  return { type: 'FeedErased', data: { feed, streams: [feedStream(feed)] } };
}
