import fc from 'fast-check';
import { rangesOf, upTo } from '../../../platform/primitives/ranges.js';
import { runGroupOf } from '../../feeds/timeline/sorted-runs.js';
import { boundsOfUnread, likeliestFirst } from './key-bounds.js';

const feedsArbitrary = fc.array(fc.array(fc.record({ key: fc.nat(20), isUnread: fc.boolean() }), { minLength: 1 }));

function subscribedFeed(entries: { key: number; isUnread: boolean }[], feed: number) {
  const seqs = entries.map((_, index) => index + 1);
  const unread = rangesOf(seqs.filter((seq) => entries[seq - 1]!.isUnread));
  const byDate = [
    runGroupOf(
      seqs,
      entries.map(({ key }) => key),
    ),
  ];
  return { subscription: { feed, visible: upTo(seqs.length), sets: { unread } }, timeline: { byDate } };
}

it('bounds the unread entries exactly, and lists each feed that has any once', () => {
  const property = fc.property(
    feedsArbitrary,
    fc.constantFrom('newest', 'oldest'),
    fc.integer({ min: 1, max: 12 }),
    (feeds, order, count) => {
      const keys = feeds.map((entries) => entries.filter(({ isUnread }) => isUnread).map(({ key }) => key));
      const bounds = boundsOfUnread(feeds.map(subscribedFeed) as never);
      expect([[...bounds.lowest], [...bounds.highest]]).toEqual([
        keys.map((each) => Math.min(...each)),
        keys.map((each) => Math.max(...each)),
      ]);
      expect(likeliestFirst(bounds, order, count).sort((a, b) => a - b)).toEqual(
        [...keys.keys()].filter((feed) => keys[feed]!.length > 0),
      );
    },
  );
  fc.assert(property, { seed: 1 });
});

it('looks at a subscription again when its feed has a new entry', () => {
  const before = subscribedFeed([{ key: 5, isUnread: true }], 1);
  const after = subscribedFeed(
    [5, 9].map((key) => ({ key, isUnread: true })),
    1,
  );
  const highest = [{ ...after, timeline: before.timeline }, after].map(
    (each) => boundsOfUnread([each] as never).highest[0],
  );
  expect(highest).toEqual([5, 9]);
});
