import type { Ranges } from '../../../platform/primitives/ranges.js';
import type { FeedView } from '../../feeds/feed/feed.contract.js';
import type { SubscribedFeed } from '../subscriptions/subscribed-feeds.js';
import { follow, talliesOf } from './tally.js';

const OPEN = 9_999_999;

/** Of a feed with the entries 1 to 10, of which 2 and 10 are pruned. */
function tallyOf(unread: Ranges, head = 10) {
  const feed = { head, pruned: [2, 10].map((seq) => [seq, seq]) } as unknown as FeedView;
  const timeline = { entries: [[3, 9]] };
  const subscribed = { subscription: { source: 's', sets: { unread } }, feed, timeline };
  return { tally: talliesOf([subscribed as unknown as SubscribedFeed])[0]!, feed };
}

it('counts new entries, but no pruned one, and none for a source that is stopped', () => {
  const counts = [OPEN, 10].map((last) => {
    const { tally, feed } = tallyOf([[2, last]]);
    return [tally.unread, follow(tally, { ...feed, head: 13 }, false), tally.unread];
  });
  expect(counts).toEqual([
    [7, true, 10],
    [7, true, 7],
  ]);
});

it('leaves to the rules an entry that came after the timeline was read', () => {
  const { tally, feed } = tallyOf([[3, OPEN]], 11);
  expect([tally.unread, follow(tally, feed, true)]).toEqual([7, false]);
});

it('must be counted again after a prune or an erasure', () => {
  const { tally, feed } = tallyOf([[3, OPEN]]);
  const feeds = [feed, { ...feed, pruned: [[2, 10] as const] }, undefined];
  expect(feeds.map((each) => follow(tally, each, false))).toEqual([true, false, false]);
});
