import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';

/** Commits the erasure of shared feeds: nobody can use them again, and their addresses get new feeds. */
export type FeedsClosed = Event<'FeedsClosed', { feeds: Ranges }>;

/** In `feed-closings`. They hold feeds' numbers, and never name a user. */
export type ClosingEvent =
  Event<'FeedClosingProposed', { feeds: Ranges }> | Event<'FeedClosingCancelled', { feeds: Ranges }> | FeedsClosed;

export const closingEvents: EventKinds<ClosingEvent> = {
  FeedClosingProposed: {},
  FeedClosingCancelled: {},
  FeedsClosed: {},
};

export const CLOSINGS_STREAM = 'feed-closings';
