import { DAY, prune, rebuild } from '../retention/support.js';
import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { opml, Publisher } from '../support/publisher.js';
import { receiver } from '../support/scraping.js';
import { until } from '../support/until.js';

const clock = new Clock();
const feedlog = Feedlog.forTests(clock.settings);
const site = Publisher.forTests();

const shop = (price: string, more = '') =>
  `<title>Kettle</title><main><h1>Kettle</h1><p>A steel kettle.</p><p class="price">${price}</p>${more}</main>`;
const news = (...ids: number[]) =>
  `<title>News</title>${ids.map((id) => `<h2><a href="/news/${id}">Story ${id}</a></h2>`).join('')}`;

/** A new user's source for a new page. The key outlasts the clock's jumps. */
async function watching(body: string, options: object) {
  const account = await feedlog.user();
  const user = account.as((await account.ok('POST', '/apikeys', { name: 'Test' })).token);
  const page = site.page(body);
  const source = await user.ok('POST', '/source', { url: page.url, ...options });
  const path = `/source/${source.id}`;
  const entries = () => user.list(`/feed/${source.id}`);
  const titles = async () => (await entries()).map(({ title }) => title);
  const publish = (next: string) => ((page.body = next), user.ok('POST', `${path}/refresh`));
  return { account, user, page, source, path, entries, titles, publish };
}

it('gives an entry for each change of a page, and none for an advert or a clock', async () => {
  const extras = (n: number) => `<div class="ad">Offer ${n}</div><p>Updated 10:0${n}</p>`;
  const { page, source, entries, titles, publish } = await watching(shop('$20', extras(1)), { kind: 'page' });
  expect(source).toMatchObject({ kind: 'page', selector: null, name: 'Kettle', unread: 0, error: null });
  expect(await publish(shop('$20', extras(2)))).toEqual({ outcome: 'unchanged', discovered: 0 });
  expect(await publish(shop('$18', extras(3)))).toEqual({ outcome: 'changed', discovered: 1 });
  expect(await entries()).toMatchObject([
    { url: page.url, content: expect.stringContaining('<del>$20</del> <ins>$18</ins>') },
  ]);

  for (const price of ['$20', '$18']) await publish(shop(price, extras(4)));
  expect(await titles()).toEqual(['Kettle: $20 → $18', 'Kettle: $18 → $20', 'Kettle: $20 → $18']);
});

it("calls a rule's webhook once for a change of price, and not again after a rebuild", async () => {
  const { user, source, publish } = await watching(shop('$20'), { kind: 'page', selector: '.price' });
  const hook = receiver(site.page(''));
  await user.ok('POST', '/rules', { source: source.id, actions: { webhook: hook.url } });
  await publish(shop('$20', '<p>Other news</p>'));
  await publish(shop('$18'));
  await until(async () => (await feedlog.operator.list('/admin/events?type=RuleWebhookEnded')).length > 0);
  await rebuild(feedlog);
  await publish(shop('$17'));
  await until(() => hook.bodies.length > 1);
  expect(hook.bodies.map((body) => JSON.parse(body))).toMatchObject(
    ['Kettle: $20 → $18', 'Kettle: $18 → $17'].map((title) => ({ type: 'rule.matched', data: { entry: { title } } })),
  );
});

it('takes no change for a duplicate of an entry that links to the page', async () => {
  const { user, page, entries, publish } = await watching(shop('$20'), { kind: 'page' });
  await user.ok('POST', '/source', {
    url: site.page(`<a href="${page.url}">Kettle</a>`).url,
    kind: 'links',
    selector: 'a',
  });
  await publish(shop('$18'));
  expect(await entries()).toMatchObject([{ duplicateOf: null }]);
});

it('counts each stored text towards the quota', async () => {
  const long = `<p>${'word '.repeat(4000)}</p>`;
  const { user, publish } = await watching(shop('$20', long), { kind: 'page' });
  for (const price of ['$19', '$18']) await publish(shop(price, long));
  expect((await user.ok('GET', '/user/storage')).storedBytes).toBeGreaterThan(3 * long.length - 100);
});

it('asks conditionally, and ignores an older copy from a cache', async () => {
  const { page, titles, publish } = await watching(shop('$20'), { kind: 'page' });
  page.headers = { etag: '"2"' };
  await publish(shop('$18'));
  await publish(shop('$18'));
  expect(page.requests.at(-1)).toMatchObject({ 'if-none-match': '"2"' });
  page.headers = { date: new Date(Date.now() - DAY).toUTCString() };
  await publish(shop('$20'));
  expect(await titles()).toEqual(['Kettle: $20 → $18']);
});

it('makes a feed of the links of a page, each once', async () => {
  const { entries, titles, publish } = await watching(news(2, 1), { kind: 'links', selector: 'h2 a' });
  expect(await titles()).toEqual(['Story 2', 'Story 1']);
  await publish(news(3, 2));
  await publish(news(1, 3, 2));
  expect(await titles()).toEqual(['Story 3', 'Story 2', 'Story 1']);
  expect((await entries())[0].url).toBe(`${site.origin}/news/3`);
});

it('takes a new address for a new link, even under an old label', async () => {
  const downloads = (version: number) =>
    ['Windows', 'Mac'].map((system) => `<a href="/${system}/${version}">For ${system}</a>`).join('');
  const { publish } = await watching(downloads(1), { kind: 'links', selector: 'a' });
  expect((await publish(downloads(2))).discovered).toBe(2);
});

it('says when a selector stops matching, and goes on from the old text when it matches again', async () => {
  const { user, path, titles, publish } = await watching(shop('$20'), { kind: 'page', selector: '.price' });
  expect((await publish('<p>Back soon</p>')).outcome).toBe('failed');
  expect(await user.ok('GET', path)).toMatchObject({
    error: 'The selector matches nothing on the page.',
    failingSince: expect.any(String),
  });
  await publish(shop('$18'));
  expect((await user.ok('GET', path)).error).toBeNull();
  expect(await titles()).toEqual(['Kettle: $20 → $18']);
});

it('takes a new selector and a cookie, and repeats no link', async () => {
  const { user, page, path, titles, publish } = await watching(news(1), { kind: 'links', selector: 'h2 a' });
  await publish(news(2, 1).replaceAll('h2', 'h3'));
  expect((await user.send('PUT', path, { selector: 'h4' })).status).toBe(422);
  const changed = await user.ok('PUT', path, { selector: 'h3 a', cookie: 'a=1' });
  expect(changed).toMatchObject({ kind: 'links', selector: 'h3 a', error: null });
  expect(await user.ok('PUT', path, changed)).toEqual(changed);
  expect(await titles()).toEqual(['Story 2', 'Story 1']);
  expect(page.requests.at(-1)?.cookie).toBe('a=1');
  await user.ok('PUT', path, { cookie: null });
  await publish(news(2, 1).replaceAll('h2', 'h3'));
  expect(page.requests.at(-1)?.cookie).toBeUndefined();
});

it('keeps the watches of one page apart, between users and within an account', async () => {
  const { user, page, publish } = await watching(shop('$20'), { kind: 'page' });
  const other = await feedlog.user();
  const theirs = await other.ok('POST', '/source', { url: page.url, kind: 'page' });
  await user.ok('POST', '/source', { url: page.url, kind: 'page', selector: 'h1' });
  expect((await user.send('POST', '/source', { url: page.url, kind: 'page', selector: 'h1' })).status).toBe(409);
  await publish(shop('$18'));
  const [entry] = await user.list('/userfeeds');
  expect((await other.send('GET', `/userfeed/${entry.id}`)).status).toBe(404);
  expect((await other.ok('GET', `/source/${theirs.id}`)).unread).toBe(0);
  expect((await other.send('POST', '/source', { url: page.url })).status).toBe(422);
});

it('refuses a bad request before it fetches anything', async () => {
  const user = await feedlog.user();
  const page = site.page(shop('$20'));
  for (const [options, reason] of [
    [{ kind: 'page', selector: 'p[' }, 'selector: is not a valid CSS selector'],
    [{ kind: 'page', selector: 'p:nonsense' }, 'nonsense'],
    [{ kind: 'page', selector: 'ul >' }, 'ends in a combinator'],
    [{ kind: 'page', selector: 'p'.repeat(501) }, 'longer than 500'],
    [{ kind: 'links' }, 'selector: is required'],
    [{ selector: 'p' }, 'selector: needs the kind'],
    [{ kind: 'site' }, 'kind'],
  ] as const) {
    const { status, body } = await user.send('POST', '/source', { url: page.url, ...options });
    expect([status, body.detail]).toEqual([400, expect.stringContaining(reason)]);
  }
  expect(page.requests).toEqual([]);
});

it('obeys robots.txt, also after a redirect', async () => {
  const user = await feedlog.user();
  const closed = await new Publisher().start();
  closed.page('User-agent: *\nDisallow: /private', '/robots.txt');
  const page = closed.page(shop('$20'), '/private');
  const redirect = Object.assign(site.page(''), { status: 302, headers: { location: page.url } });
  for (const { url } of [page, redirect]) {
    const { status, body } = await user.send('POST', '/source', { url, kind: 'page' });
    expect([status, body.detail]).toEqual([422, expect.stringContaining('robots.txt')]);
  }
  closed.stop();
  expect(page.requests).toEqual([]);
});

it('carries watches through OPML, and reports a row with a bad selector', async () => {
  const selector = 'p[class="price"], main > h1';
  const { user, page } = await watching(shop('$20'), { kind: 'page', selector });
  await user.ok('POST', '/source', { url: page.url, kind: 'page' });
  const file = (await user.get('/opml')).text;
  const other = await feedlog.user();
  const post = (body: string) => other.ok('POST', '/opml', body);
  expect(await post(file)).toEqual({ added: 2, skipped: [] });
  expect(await post(file)).toMatchObject({ added: 0, skipped: [{}, {}] });
  await until(async () => (await other.list('/source')).every(({ lastFetchedAt }) => lastFetchedAt));
  const sources = await other.list('/source');
  expect(sources).toEqual(
    expect.arrayContaining(
      [selector, null].map((each) => expect.objectContaining({ kind: 'page', selector: each, error: null })),
    ),
  );
  expect(await post(opml([`<outline xmlUrl="${page.url}" feedlog:kind="links" feedlog:selector="a["/>`]))).toEqual({
    added: 0,
    skipped: [{ url: page.url, reason: expect.stringContaining('not a valid CSS selector') }],
  });
});

it('is in the export, and is erased with the account', async () => {
  const { account, publish } = await watching(shop('zebra1'), { kind: 'page', selector: '.price, .okapi' });
  await publish(shop('zebra2'));
  expect((await account.ok('GET', '/user/export')).sources).toMatchObject([
    { kind: 'page', selector: '.price, .okapi' },
  ]);
  expect(await feedlog.logText()).toMatch(/okapi[^]*zebra/);
  await account.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !/zebra|okapi/.test(await feedlog.logText()));
});

it('keeps its kind and its baseline through a prune, a rebuild and a restart [slow]', async () => {
  const { user, path, titles, publish } = await watching(shop('$20'), { kind: 'page', selector: '.price' });
  for (const price of ['$19', '$18']) await publish(shop(price));
  clock.advance(100 * DAY);
  await prune(feedlog, 90);
  expect(await titles()).toEqual(['Kettle: $19 → $18']);
  const storage = await user.ok('GET', '/user/storage');
  await rebuild(feedlog);
  expect(await user.ok('GET', '/user/storage')).toEqual(storage);
  await feedlog.restart();
  expect(await user.ok('GET', path)).toMatchObject({ kind: 'page', selector: '.price' });
  expect((await publish(shop('$18', '<p>Other news</p>'))).discovered).toBe(0);
  await publish(shop('$17'));
  expect(await titles()).toEqual(['Kettle: $18 → $17', 'Kettle: $19 → $18']);
});
