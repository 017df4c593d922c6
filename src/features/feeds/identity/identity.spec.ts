import { StoredFeed, entriesOf, rss } from '../../../../test/support/stored-feed.js';
import { IDENTITY_BYTES } from './identity.js';

type Post = Partial<Record<'guid' | 'link' | 'title' | 'pubDate' | 'description' | 'slash:comments', string>>;

const WORDS = ['', 'apples', 'beans', 'cress', 'dill', 'endive'];
const day = (n: number) => `2024-03-${String(n).padStart(2, '0')}T09:00:00Z`;
const post = (n: number, changes: Post = {}): Post => ({
  guid: `post-${n}`,
  link: `https://site.test/${n}`,
  title: `On ${WORDS[n]}`,
  pubDate: day(n),
  description: `How to grow ${WORDS[n]}.`,
  ...changes,
});
const without = (...fields: (keyof Post)[]): Post => Object.fromEntries(fields.map((field) => [field, undefined]));

function document(posts: Post[]): string {
  const fields = (of: Post) =>
    Object.entries(of).map(([name, value]) => (value === undefined ? '' : `<${name}><![CDATA[${value}]]></${name}>`));
  return rss(posts.map((of) => `<item>${fields(of).join('')}</item>`).join(''), '<link>https://site.test/</link>');
}

async function after(...polls: Post[][]) {
  const feed = new StoredFeed();
  for (const posts of polls) expect(await feed.poll(document(posts))).toMatchObject({ kind: 'feed' });
  return { count: feed.entries.length, revisions: feed.revisions, entries: feed.entries };
}

/** Five polls of the same two posts, with fields that depend on the poll. */
const repeated = (changes: (poll: number, n: number) => Post) =>
  after(...[1, 2, 3, 4, 5].map((poll) => [2, 1].map((n) => post(n, changes(poll, n)))));

it('keeps the stored form of an identity', async () => {
  const description = '<p>Sow 1.5 g. <img src="/a?w=2&amp;utm_source=b"><!-- c --> 3 comments</p>';
  const [entry] = await entriesOf(document([post(1, { description })]));
  expect(Buffer.from(entry!.identity, 'base64')).toHaveLength(IDENTITY_BYTES);
  expect(entry!.identity).toBe(
    'C7O9JN0NGXA4umFoFwYXcWPIYSjcGguGoQ0p/rcQ+JhMi9zyIfOxYzpvXWt4bcuPbv+8KFQdu1gBjfk95oBgxg==',
  );
});

it('tells which known entries a document offers', async () => {
  const feed = new StoredFeed();
  await feed.poll(document([post(3), post(2), post(1)]));
  expect(await feed.poll(document([post(1), post(4), post(3, { title: 'Edited' })]))).toMatchObject({
    offered: [1, 3],
    discovered: [{ title: 'On dill' }],
    revised: [{ seq: 3, title: 'Edited' }],
  });
});

it.each<[string, (poll: number, n: number) => Post]>([
  ['guids', (poll, n) => ({ guid: `${n}-${poll}` })],
  ['guids of undated posts', (poll, n) => ({ guid: `${n}-${poll}`, pubDate: undefined })],
  ['dates', (poll) => ({ pubDate: day(10 + poll) })],
  ['one post’s date', (poll, n) => (n === 1 ? { pubDate: day(10 + poll) } : {})],
  ['guids and dates', (poll, n) => ({ guid: `${n}-${poll}`, pubDate: day(10 + poll) })],
  ['dates, with no guid', (poll) => ({ ...without('guid'), pubDate: day(10 + poll) })],
  ['dates, with no guid or link', (poll) => ({ ...without('guid', 'link'), pubDate: day(10 + poll) })],
  ['dates, with only a text', (poll) => ({ ...without('guid', 'link', 'title'), pubDate: day(10 + poll) })],
  ['dates, with one link', (poll) => ({ guid: undefined, link: 'https://site.test/all', pubDate: day(10 + poll) })],
  ['tracking parameters', (poll, n) => ({ guid: undefined, link: `https://site.test/${n}?utm_term=${WORDS[poll]}` })],
  ['a count in a field', (poll) => ({ 'slash:comments': `${poll}` })],
  ['counts in the text', (poll) => ({ description: `Points: ${poll} <b>${poll * 400}</b> views, ${poll} hours ago` })],
  ['a count in the title', (poll, n) => ({ title: `On ${WORDS[n]} (${poll} comment${poll > 1 ? 's' : ''})` })],
  ['a time stamp', (poll) => ({ description: `Made ${new Date(day(poll)).toUTCString()}, ${day(poll)}` })],
  [
    'hidden markup',
    (poll) => ({ description: `<p id="${WORDS[poll]}">a<!-- ${WORDS[poll]} --><img src="/a?cb=${poll}">` }),
  ],
])('stores nothing when each fetch changes %s', async (_, changes) => {
  expect(await repeated(changes)).toMatchObject({ count: 2, revisions: 0 });
});

it('offers every edit of a number as a revision', async () => {
  const polls = [1, 2, 3, 4, 5, 6, 7].map((poll) => [post(1, { description: `Aufrufe: ${poll}` })]);
  expect(await after(...polls)).toMatchObject({ count: 1, revisions: 6 });
});

it('takes numbers that change all over a feed for counters', async () => {
  const polls = [1, 2, 3].map((poll) => [3, 2, 1].map((n) => post(n, { description: `Aufrufe: ${poll}` })));
  expect(await after(...polls)).toMatchObject({ count: 3, revisions: 0 });
});

it.each<[string, Post, Post]>([
  ['its text', {}, { description: 'Other words.' }],
  ['a number in its text', { description: 'Sow 10 seeds.' }, { description: 'Sow 12 seeds.' }],
  ['an image', { description: '<img src="/a.png">' }, { description: '<img src="/b.png">' }],
  ['its title, text and date', {}, { title: 'New', description: 'New.', pubDate: day(9) }],
  ['its title, text and link', {}, { title: 'New', description: 'New.', link: 'https://site.test/new' }],
  ['a mistyped date', { pubDate: '2084-03-01' }, { pubDate: day(1) }],
  ['a date that was too early', { pubDate: '2023-03-01' }, { pubDate: day(1) }],
  ['its title and text, with no guid', without('guid'), { title: 'New', description: 'New.' }],
  ['its link, with no guid', without('guid'), { link: 'https://site.test/new' }],
  ['its text, with no guid or link', without('guid', 'link'), { description: 'New.' }],
  ['its title, with no guid or link', without('guid', 'link'), { title: 'New' }],
  ['its guid and text', {}, { guid: 'new', description: 'New.' }],
  ['its guid and link', {}, { guid: 'new', link: 'https://moved.test/1' }],
  ['its text, as it gains a guid', without('guid', 'pubDate'), { guid: 'new', description: 'New.' }],
])('revises a post once for a change of %s', async (_, before, edit) => {
  const edited = [post(2), post(1, { ...before, ...edit })];
  expect(await after([post(2), post(1, before)], edited, edited)).toMatchObject({ count: 2, revisions: 1 });
});

it.each<[string, (n: number, position: number) => Post]>([
  ['one guid', () => ({ guid: 'same' })],
  ['one guid and one link', () => ({ guid: 'same', link: 'https://site.test/all' })],
  ['guids that number the positions', (_, position) => ({ guid: `${position}` })],
  ['one link and one date, and no guid', () => ({ guid: undefined, link: 'https://site.test/all', pubDate: day(1) })],
  ['one link and one title', () => ({ link: 'https://site.test/all', title: 'Notice' })],
  ['all the same but guid and date', () => ({ link: 'https://site.test/all', title: 'Notice', description: 'Done.' })],
  ['one title, and no guid or link', () => ({ ...without('guid', 'link'), title: 'Notice' })],
  ['one title and text, and no guid', () => ({ guid: undefined, title: 'Open thread', description: 'Talk.' })],
  [
    'only texts that differ in a number',
    (n) => ({ ...without('guid', 'link', 'title', 'pubDate'), description: `Note ${n}` }),
  ],
])('keeps every post of a feed with %s', async (_, changes) => {
  const windows = [
    [2, 1],
    [3, 2],
    [4, 3],
    [5, 4],
    [5, 1],
  ];
  const polls = windows.map((numbers) => numbers.map((n, position) => post(n, changes(n, position))));
  expect(await after(...polls)).toMatchObject({ count: 5, revisions: 0 });
});

it.each<[string, Post]>([
  ['its guid', { guid: 'latest' }],
  ['its guid and the home page', { guid: 'latest', link: 'https://site.test/' }],
  ['the home page, with no guid', { guid: undefined, link: 'https://site.test/' }],
])('keeps every post of a one-item feed that reuses %s', async (_, changes) => {
  expect(await after(...[1, 2, 3].map((n) => [post(n, changes)]))).toMatchObject({ count: 3, revisions: 0 });
});

it('stores a post that is listed twice once', async () => {
  const posts = [post(1), post(1), post(1, { description: 'A shorter copy.' })];
  expect(await after(posts, posts, posts.toReversed())).toMatchObject({ count: 1, revisions: 0 });
});

it('keeps an item that has only a date, once', async () => {
  expect(await after([{ pubDate: day(1) }], [{ pubDate: day(2) }])).toMatchObject({ count: 1, revisions: 0 });
});

it('follows a site to https', async () => {
  const at = (scheme: string) => [post(1, { guid: `${scheme}://site.test/?p=1`, link: `${scheme}://site.test/1` })];
  expect((await after(at('http'), at('https'))).entries).toMatchObject([{ url: 'https://site.test/1' }]);
});
