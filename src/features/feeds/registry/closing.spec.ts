import type { Stamped } from '../../../platform/event-log/event.js';
import type { ClosingEvent } from './closing.events.js';
import { cancelClosing, closeFeeds, closingsAggregate, proposeClosing } from './closing.js';

function closings(...events: [ClosingEvent['type'], number][]) {
  return events.reduce(
    (state, [type, feed], revision) =>
      closingsAggregate.evolve(state, { type, data: { feeds: [[feed, feed]] }, revision } as Stamped<ClosingEvent>),
    closingsAggregate.initial(),
  );
}

it('closes only a feed whose proposal is open', () => {
  const state = closings(['FeedClosingProposed', 1], ['FeedClosingProposed', 2], ['FeedClosingCancelled', 2]);
  expect(closeFeeds(state, [1, 2, 3], 1).result).toEqual([1]);
});

it('does not close a feed that was used, and proposed again, while the eraser was looking', () => {
  const state = closings(['FeedClosingProposed', 1], ['FeedClosingCancelled', 1], ['FeedClosingProposed', 1]);
  expect(closeFeeds(state, [1], 0)).toEqual({ events: [], result: [] });
  expect(closeFeeds(state, [1], 2).result).toEqual([1]);
});

it('cancels an open proposal, and names the feeds that are closed already', () => {
  const state = closings(['FeedClosingProposed', 1], ['FeedClosingProposed', 2], ['FeedsClosed', 2]);
  expect(cancelClosing(state, [1, 2, 3])).toEqual({
    events: [{ type: 'FeedClosingCancelled', data: { feeds: [[1, 1]] } }],
    result: [2],
  });
  expect(proposeClosing(state, [1, 2])).toEqual([]);
});
