// Each limit that the docs state and that is cheap to reach, at the limit and one past it.
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { routesOf } from '../support/generators/openapi.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { FORM } from '../support/clients/reader-app.js';
import { article, scraped } from '../support/scraping.js';

const MIB = 1024 * 1024;

const feedlog = Feedlog.forTests({ NODE_OPTIONS: '--max-old-space-size=256' });
const publisher = Publisher.forTests();

let user: User;
let entry: string;

beforeAll(async () => {
  user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
  [{ id: entry }] = await user.list('/userfeeds');
});

const letters = (count: number) => 'é'.repeat(count);
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const post = (path: string, body: unknown, headers?: Record<string, string>) => user.send('POST', path, body, headers);
const address = (length: number, body: string) =>
  publisher.page(body, '/'.padEnd(length - publisher.origin.length, 'a')).url;
const subscribe = (body: string) => post('/source', { url: publisher.page(body).url });
const nowhere = () => `${publisher.origin}/nowhere`;

function redirects(count: number): string {
  if (count === 0) return publisher.feed(posts(1, 1)).url;
  const location = redirects(count - 1);
  return Object.assign(publisher.page(''), { status: 302, headers: { location } }).url;
}

const LIMITS: [string, number, number, RegExp, (size: number) => ReturnType<typeof post>][] = [
  ['bytes in a body', MIB, 413, /1 MiB/, (n) => post('/category', '{"name":"Padded"}'.padEnd(n), FORM)],
  ['bytes in an OPML file', 10 * MIB, 413, /10 MiB/, (n) => post('/opml', opml([]).padEnd(n))],
  [
    'characters in a username',
    100,
    400,
    /^username/,
    (n) => post('/user', { username: letters(n), password: PASSWORD }),
  ],
  ['characters in a password', 1024, 400, /^password/, (n) => post('/user', { username: 'a', password: letters(n) })],
  ['characters in a name', 500, 400, /^name/, (n) => post('/category', { name: letters(n) })],
  ['characters in a comment', 20_000, 400, /^message/, (n) => post('/comment', { feed: entry, message: letters(n) })],
  ['characters in a search', 1000, 400, /^q/, (n) => user.get(`/userfeeds?q=${'語'.repeat(n)}`)],
  ['items on a page', 1000, 400, /^limit/, (n) => user.get(`/userfeeds?limit=${n}`)],
  ['ids to mark', 10_000, 400, /^ids/, (n) => post('/userfeeds/read', { ids: many(n, (index) => index + 1) })],
  [
    'items asked for by id',
    10_000,
    400,
    /^i:/,
    (n) => post('/reader/api/0/stream/items/contents', many(n, (index) => `i=${index}`).join('&'), FORM),
  ],
  ["characters in a feed's address", 4096, 400, /4,096/, (n) => post('/source', { url: address(n, rss([])) })],
  ['redirects', 10, 422, /redirect/, (n) => post('/source', { url: redirects(n) })],
  [
    'levels of XML in an item',
    1000,
    422,
    /1,000 levels/,
    (n) => subscribe(`<rss><channel><item>${'<a>'.repeat(n - 1)}${'</a>'.repeat(n - 1)}</item></channel></rss>`),
  ],
  [
    'levels of JSON',
    1000,
    422,
    /1,000 levels/,
    (n) =>
      subscribe(`{"version":"https://jsonfeed.org/version/1","items":[],"a":${'['.repeat(n - 1)}${']'.repeat(n - 1)}}`),
  ],
  [
    'levels of entities',
    8,
    422,
    /entit/,
    (n) =>
      subscribe(
        `<!DOCTYPE rss [<!ENTITY e1 "a">${many(n - 1, (i) => `<!ENTITY e${i + 2} "&e${i + 1};">`).join('')}]><rss><channel><title>&e${n};</title></channel></rss>`,
      ),
  ],
  ['outlines', 100_000, 400, /100,000/, (n) => post('/opml', opml(many(n, () => '<outline/>')))],
  [
    "characters in a page's address",
    8192,
    400,
    /^url/,
    (n) => post('/scrape', { url: address(n, article()), stages: [] }),
  ],
  [
    'characters in an Idempotency-Key',
    255,
    400,
    /^Idempotency-Key/,
    (n) => post('/scrape', { url: nowhere(), stages: [] }, { 'idempotency-key': 'k'.repeat(n) }),
  ],
];

it.each(LIMITS)('limits %s to %d', async (_, limit, status, cause, send) => {
  expect(await send(limit + 1)).toMatchObject({ status, body: { detail: expect.stringMatching(cause) } });
  const { status: within, body } = await send(limit);
  expect(within < 300 || body).toBe(true);
});

it('limits API keys to 100', async () => {
  const statuses = await Promise.all(many(101, async () => (await post('/apikeys', { name: 'Key' })).status));
  expect(statuses.sort()).toEqual([...many(100, () => 201), 409]);
});

it('limits categories to 2,000, and refuses a list of over 20,000 sources', async () => {
  const other = await feedlog.user();
  const sources = opml(many(20_001, (index) => outline(`${nowhere()}/${index}`)));
  expect(await other.send('POST', '/opml', sources)).toMatchObject({
    status: 409,
    text: expect.stringMatching(/20,?000/),
  });
  await other.ok('POST', '/opml', opml(many(2000, (index) => `<outline text="${index}"></outline>`)));
  expect(await other.list('/categories?limit=1000')).toHaveLength(2000);
  expect((await other.send('POST', '/category', { name: 'One more' })).status).toBe(409);
});

it("shortens an entry's title and author, and drops a long address and the enclosures past 200", async () => {
  const item = (over: number) => ({
    id: `${over}`,
    title: letters(10_000 + over),
    authors: [{ name: letters(10_000 + over) }],
    url: `${nowhere()}/`.padEnd(8192 + over, 'a'),
    attachments: many(200 + over, (index) => ({ url: `${nowhere()}/${over}/${index}` })),
  });
  const feed = { version: 'https://jsonfeed.org/version/1.1', items: [item(0), item(1)] };
  const entries = await user.list(`/feed/${(await subscribe(JSON.stringify(feed))).body.id}`);
  expect(entries.map((it) => [it.title.length, it.author.length, it.url?.length, it.enclosures.length])).toEqual([
    [10_000, 10_000, 8192, 200],
    [10_000, 10_000, undefined, 200],
  ]);
});

it('limits a page to 10 MiB', async () => {
  const scrapeOf = (bytes: number) =>
    scraped(user, publisher.page(`${article()}<!--`.padEnd(bytes, 'a')).url, { stages: [], render: 'never' });
  expect(await scrapeOf(10 * MIB)).toMatchObject({ status: 'completed' });
  expect(await scrapeOf(10 * MIB + 1)).toMatchObject({ error: { code: 'too_large' } });
});

it('limits the address and the headers to 16 KiB, and answers as documented up to there and past it', async () => {
  const route = (await routesOf(user)).find(({ name }) => name === 'GET /source/{id}')!;
  for (const [length, status] of [
    [15_000, 404],
    [16_384, 431],
  ] as const) {
    const answer = await route.send(user, { id: 'a'.repeat(length) });
    expect([answer.status, route.mismatch(answer)]).toEqual([status, undefined]);
  }
});

it('limits a batch to 1,000 addresses', async () => {
  const batch = (count: number) => post('/scrape/batch', { urls: many(count, nowhere), stages: [] });
  expect(await batch(1001)).toMatchObject({ status: 400, body: { detail: expect.stringMatching(/^urls/) } });
  expect((await batch(1000)).body.taskIds).toHaveLength(1000);
});
