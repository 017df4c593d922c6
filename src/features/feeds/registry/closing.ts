// Decides the race between the erasure of an unused feed and a new use of it, which are written to different streams.
//
// Each side writes first and looks second. The eraser proposes, then looks for uses, then closes. A user's request
// writes its use, then cancels any proposal. So either the eraser sees the use, or the request sees the proposal, and
// then this stream orders the cancellation and the closing. No clock takes part.
import type { Aggregate, Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { includes, type Ranges, rangesOf, union, valuesOf } from '../../../platform/primitives/ranges.js';
import type { ClosingEvent } from './closing.events.js';

export interface Closings {
  /** By feed: the revision of its open proposal. */
  proposed: Map<number, number>;
  closed: Ranges;
  revision: number;
}

export const closingsAggregate: Aggregate<Closings, ClosingEvent> = {
  initial: () => ({ proposed: new Map(), closed: [], revision: -1 }),
  evolve({ proposed, closed }, { type, data, revision }) {
    for (const feed of valuesOf(data.feeds)) {
      if (type === 'FeedClosingProposed') proposed.set(feed, revision);
      else proposed.delete(feed);
    }
    return { proposed, closed: type === 'FeedsClosed' ? union(closed, data.feeds) : closed, revision };
  },
  snapshotVersion: 1,
  sizeOf: ({ proposed, closed }) => 64 * (proposed.size + closed.length),
};

function eventsFor(type: ClosingEvent['type'], feeds: number[]): ClosingEvent[] {
  return feeds.length > 0 ? [{ type, data: { feeds: rangesOf(feeds) } }] : [];
}

export function proposeClosing({ proposed, closed }: Closings, feeds: number[]): ClosingEvent[] {
  return eventsFor(
    'FeedClosingProposed',
    feeds.filter((feed) => !proposed.has(feed) && !includes(closed, feed)),
  );
}

/** Cancels the open proposals for `feeds`. The result lists those that were already closed. */
export function cancelClosing({ proposed, closed }: Closings, feeds: number[]): Decided<ClosingEvent, number[]> {
  return {
    events: eventsFor(
      'FeedClosingCancelled',
      feeds.filter((feed) => proposed.has(feed)),
    ),
    result: feeds.filter((feed) => includes(closed, feed)),
  };
}

/**
 * Closes the feeds that a check made after `revision` found `unused`, if their proposal has been open since that
 * revision. The result lists the feeds that were closed.
 */
export function closeFeeds(
  { proposed }: Closings,
  unused: number[],
  revision: number,
): Decided<ClosingEvent, number[]> {
  const feeds = unused.filter((feed) => (proposed.get(feed) ?? Infinity) <= revision);
  return { events: eventsFor('FeedsClosed', feeds), result: feeds };
}
