import { given } from '../../../../test/support/given.js';
import type { FeedEvent } from './feed.events.js';
import {
  type Coverage,
  feedAggregate,
  type FeedDiff,
  subscriptionStartOf,
  recordClockCorrection,
  recordFailure,
  recordFetch,
  recordMove,
} from './feed.js';
import { IDENTITY_BYTES } from '../identity/identity.js';

const NOW = Date.UTC(2024, 0, 1);

const registered = (credentials: { username: string; password: string } | null = null): FeedEvent => ({
  type: 'FeedRegistered',
  data: { feed: 1, url: 'http://one.test/feed', owner: credentials && 'u1', credentials },
});

const entry = (published: number | null) => ({
  identity: Buffer.alloc(IDENTITY_BYTES).toString('base64'),
  title: null,
  url: null,
  author: null,
  content: '',
  enclosures: [],
  publishedAt: published === null ? null : new Date(published).toISOString(),
});

const NO_DETAILS = {
  details: { description: null, language: null, iconUrl: null },
  newFeedUrl: null,
  detailed: [],
  renewed: [],
};

function fetched(history: FeedEvent[], fields: Partial<FeedDiff>, coverage: Coverage = 'whole') {
  const empty = { ...NO_DETAILS, kind: 'feed' as const, title: 'T', siteUrl: null, ttlMinutes: null };
  const diff = { ...empty, offered: [], discovered: [], revised: [], ...fields };
  return recordFetch(given(feedAggregate, ...history), { diff, coverage });
}

const threeEntries = [registered(), ...fetched([registered()], { discovered: [entry(1), entry(2), entry(3)] })];

it('records nothing for a fetch that changed only the title', () => {
  expect(fetched(threeEntries, { title: 'T at 12:05', offered: [1, 2, 3] })).toEqual([]);
});

it('hides from a new subscriber what the feed no longer offers, and keeps a pinned post', () => {
  const later = fetched(threeEntries, { offered: [1], discovered: [entry(4)] });
  expect(subscriptionStartOf(given(feedAggregate, ...threeEntries, ...later)).hidden).toEqual([[2, 3]]);
});

it('withdraws nothing for an empty document, but all for one that has only new entries', () => {
  expect(fetched(threeEntries, {})).toEqual([]);
  const later = fetched(threeEntries, { discovered: [entry(4)] });
  expect(subscriptionStartOf(given(feedAggregate, ...threeEntries, ...later)).hidden).toEqual([[1, 3]]);
});

it('takes no edit from a stale copy', () => {
  expect(fetched(threeEntries, { offered: [1], revised: [{ ...entry(1), seq: 1 }] }, 'stale')).toEqual([]);
});

it('records that a feed fails once, and not at each poll', () => {
  const failure = { reason: 'No answer.', gone: false };
  const first = recordFailure(given(feedAggregate, registered()), failure);
  expect(first).toMatchObject([{ type: 'FeedFailed' }]);
  expect(recordFailure(given(feedAggregate, registered(), ...first), failure)).toEqual([]);
});

it('moves a feed with a password only within its host', () => {
  const feed = given(feedAggregate, registered({ username: 'name', password: 'secret' }));
  expect(recordMove(feed, 'http://two.test/feed')).toEqual([]);
  expect(recordMove(feed, 'https://one.test/new')).toMatchObject([{ type: 'FeedMoved' }]);
});

it('stores entries until their ids run out', () => {
  const state = { ...given(feedAggregate, registered()), head: 9_999_998 };
  const empty = {
    ...NO_DETAILS,
    kind: 'feed' as const,
    title: null,
    siteUrl: null,
    ttlMinutes: null,
    offered: [],
    revised: [],
  };
  const record = (...discovered: FeedDiff['discovered']) =>
    recordFetch(state, { diff: { ...empty, discovered }, coverage: 'whole' });
  expect(record(entry(1))).toContainEqual(
    expect.objectContaining({ data: expect.objectContaining({ seq: 9_999_999 }) }),
  );
  expect(() => record(entry(1), entry(2))).toThrow(/used up its 9999999 entry ids/);
});

it('corrects times that lie in the future, unless the publisher shows that our clock is behind', () => {
  const feed = { ...given(feedAggregate, registered()), latestTime: NOW };
  expect(recordClockCorrection(feed, 0, 0)).toMatchObject([{ type: 'FeedClockCorrected' }]);
  expect(recordClockCorrection(feed, 0, NOW)).toEqual([]);
  expect(recordClockCorrection(feed, NOW - 1000, 0)).toEqual([]);
});
