import { given } from '../../../../test/support/given.js';
import { type Item, posts, rss } from '../../../../test/support/publisher.js';
import { type Feed, feedAggregate, type FeedDiff, recordFetch } from '../feed/feed.js';
import { diffFeed } from '../diff/diff-feed.js';
import type { Known } from '../diff/feed-diff.js';
import { copyRows, forgetIdentities } from '../identity/identity-store.js';
import { diffDocument } from './diff-document.js';

const ENTRIES = 9000;

const diffOf = (items: Item[], known: Known) =>
  diffFeed({ bytes: Buffer.from(rss(items)), url: 'http://site.test/feed', known }) as Promise<FeedDiff>;

let feed: Feed;

// The feed has three blocks of identities, and now offers only its last ten entries.
beforeAll(async () => {
  const events = [];
  feed = feedAggregate.initial();
  for (const items of [posts(1, ENTRIES), posts(ENTRIES - 9, ENTRIES)]) {
    const diff = await diffOf(items, copyRows(feed.identities, [[1, ENTRIES]]));
    events.push(...recordFetch(feed, { diff, coverage: 'whole' }));
    feed = given(feedAggregate, ...events);
  }
});

/** Also gives how many identities each pass was given. */
async function poll(items: Item[], state = feed) {
  const sent: number[] = [];
  const { outcome } = await diffDocument(
    async (select) => select(state),
    (known) => (sent.push(known.seqs.length), diffOf(items, known)),
  );
  return { diff: { ...(outcome as FeedDiff), lookups: undefined }, sent };
}

it('reads a document with one new item once, against the latest identities alone', async () => {
  const { diff, sent } = await poll(posts(ENTRIES - 8, ENTRIES + 1));
  expect(diff.discovered).toMatchObject([{ title: `Post ${ENTRIES + 1}` }]);
  expect(sent).toEqual([256]);
});

it('knows old items that return, changed or not, as a diff against all identities does', async () => {
  const items = [
    ...posts(ENTRIES - 2, ENTRIES + 1),
    ...posts(4095, 4096),
    { ...posts(5000, 5000)[0]!, content: 'Rewritten' },
    { ...posts(7, 7)[0]!, guid: 'moved' },
  ];
  const { diff, sent } = await poll(items);
  expect(diff).toEqual(await diffOf(items, copyRows(feed.identities, [[1, ENTRIES]])));
  expect(diff.offered).toEqual([7, 4095, 4096, 5000, ENTRIES - 2, ENTRIES - 1, ENTRIES]);
  expect(sent).toEqual([256, 260]);
});

it('holds nothing for forgotten entries, and still knows the others', async () => {
  const state = { ...feed, identities: [...feed.identities] };
  forgetIdentities(state.identities, [
    [1, 4999],
    [5001, 8191],
  ]);
  expect(state.identities.map(({ seqs }) => seqs.length)).toEqual([1, ENTRIES - 8191]);
  const { diff } = await poll(posts(4999, 5000), state);
  expect(diff).toMatchObject({ offered: [5000], discovered: [{ title: 'Post 4999' }] });
});
