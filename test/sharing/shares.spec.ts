import { JSDOM } from 'jsdom';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { article } from '../support/scraping.js';

const feedlog = Feedlog.forTests({ RATE_LIMIT: 'on' });
const publisher = Publisher.forTests();
const { anonymous } = feedlog;

/** JSDOM throws on a document that is not well-formed. */
const parsed = async (url: string) =>
  new JSDOM((await anonymous.get(url)).text, { contentType: 'application/xml' }).window.document;
const titlesAt = async (url: string) =>
  [...(await parsed(url)).querySelectorAll('entry > title')].map((title) => title.textContent);
const share = (user: User, filters = {}) => user.ok('POST', '/shares', { name: 'Mine', ...filters });

async function reader(items = posts(1, 3)) {
  const user = await feedlog.user();
  const feed = publisher.feed(items);
  const { id: source } = await user.ok('POST', '/source', { url: feed.url });
  return { user, feed, source, entries: await user.list('/userfeeds') };
}

it('shows what GET /userfeeds does for the same filters', async () => {
  const { user, source, entries } = await reader();
  await user.ok('POST', '/source', { url: publisher.feed(posts(4, 5)).url });
  await user.ok('PUT', `/userfeed/${entries[1].id}`, { is_starred: true, labels: ['Tea'] });
  const lists: [object, string[]][] = [
    [{ is_starred: true }, ['Post 2']],
    [{ source, order: 'oldest', limit: 2 }, ['Post 1', 'Post 2']],
    [{ q: '"Post 5"' }, ['Post 5']],
    [{ q: '(title:1 OR title:4) post' }, ['Post 4', 'Post 1']],
    [{ q: 'title:1 OR title:2', label: 'Tea' }, ['Post 2']],
    [{ label: 'Tea', until: '2021-01-01T00:00:00Z' }, ['Post 2']],
  ];
  for (const [filters, titles] of lists) expect(await titlesAt((await share(user, filters)).url)).toEqual(titles);
  expect((await user.list('/shares')).map(({ filters }) => filters)).toEqual(lists.map(([filters]) => filters));

  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  const brief = await user.ok('POST', '/shares', 'name=Brief&content=false&is_starred=true', form);
  expect((await anonymous.get(brief.url)).text).toMatch(/Post 2(?!.*<content)/s);

  const refused = async (body: object) => (await user.send('POST', '/shares', { name: 'No', ...body })).status;
  expect([await refused({ stared: true }), await refused({ source: 'unknown' })]).toEqual([400, 404]);
});

it("is Atom with each required element once, in which users' and publishers' text stays text", async () => {
  const hostile = `]]></title><script>alert(1)</script> & "quotes"`;
  const { user, entries } = await reader([{ guid: 'a', title: 'Vec<T> & co', content: '<p>1 &lt; 2</p>' }]);
  const { url } = await share(user, { name: `${hostile}\x01` });
  const document = await parsed(url);
  const texts = (path: string) => [...document.querySelectorAll(path)].map((each) => each.textContent);
  const time = [expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)];
  expect(document.documentElement.namespaceURI).toBe('http://www.w3.org/2005/Atom');
  expect(document.querySelector('feed > link[rel=self]')!.getAttribute('href')).toBe(url);
  expect(['id', 'title', 'updated'].map((name) => texts(`feed > ${name}`))).toEqual([
    [expect.stringMatching(/^urn:/)],
    [hostile],
    time,
  ]);
  expect(['id', 'title', 'updated', 'author > name', 'content'].map((name) => texts(`entry > ${name}`))).toEqual([
    [expect.stringMatching(/^urn:/)],
    ['Vec<T> & co'],
    time,
    ['127.0.0.1'],
    [entries[0].content],
  ]);
});

it('answers 304 to either validator until the list changes, also when it only loses an entry', async () => {
  const { user, entries } = await reader();
  const { url } = await share(user, { is_read: false });
  const { headers } = await anonymous.get(url);
  expect(headers.get('content-type')).toBe('application/atom+xml; charset=utf-8');
  const conditions: Record<string, string>[] = [
    { 'if-none-match': `"other", W/${headers.get('etag')}` },
    { 'if-modified-since': headers.get('last-modified')! },
  ];
  const statuses = () => Promise.all(conditions.map(async (each) => (await anonymous.get(url, each)).status));
  expect(await statuses()).toEqual([304, 304]);
  await user.ok('PUT', `/userfeed/${entries[2].id}`, { is_read: true });
  expect(await statuses()).toEqual([200, 200]);
});

it('fills the page from shared feeds alone, unless the user includes private ones', async () => {
  const { user } = await reader(posts(1, 1));
  await user.ok('POST', '/source', { url: publisher.feed(posts(2, 3)).url, username: 'me', password: 'secret' });
  await user.ok('POST', '/userfeeds', { url: publisher.page(article()).url, title: 'Saved' });
  const titles = async (filters: object) => titlesAt((await share(user, filters)).url);
  expect(await titles({ limit: 1 })).toEqual(['Post 1']);
  expect(await titles({ is_bookmarked: true })).toEqual([]);
  await user.ok('PUT', `/userfeed/${(await user.list('/userfeeds'))[0].id}`, { labels: ['Tea'] });
  expect([await titles({ q: 'post OR saved' }), await titles({ label: 'Tea' })]).toEqual([['Post 1'], []]);
  expect(await titles({ includePrivate: true })).toEqual(['Post 3', 'Post 2', 'Post 1']);
  expect(await titles({ includePrivate: true, is_bookmarked: true })).toEqual(['Saved']);
});

it.each(['/paid', '/redirects'])(
  "leaves out links to a feed's own address, which may hold a token: %s",
  async (path) => {
    const items = [
      { id: '1', content_html: '<a href="#note">Note</a> <a href="">Here</a>' },
      { id: '2', url: '#two', title: 'Two' },
    ];
    const feed = JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', title: 'Paid', items });
    const user = await feedlog.user();
    const { url: location } = publisher.page(feed, '/paid?a=1&token=SECRET');
    Object.assign(publisher.page('', '/redirects?a=1&token=SECRET'), { status: 302, headers: { location } });
    await user.ok('POST', '/source', { url: `${publisher.origin}${path}?a=1&token=SECRET` });
    expect((await user.get('/userfeeds')).text).toContain('SECRET');
    const { text } = await anonymous.get((await share(user)).url);
    expect([text.match(/<entry>/g)?.length, text.includes('SECRET')]).toEqual([2, false]);
  },
);

it('makes one copy of each entry for a user who subscribes to their own share', async () => {
  const { user } = await reader();
  const { id } = await user.ok('POST', '/source', { url: (await share(user)).url });
  expect(await user.ok('POST', `/source/${id}/refresh`)).toMatchObject({ discovered: 0 });
  expect(await user.list('/userfeeds')).toHaveLength(6);
});

it('ends with its revocation, its source or its account, and shows its key to nobody else', async () => {
  const { user, source } = await reader();
  const shares = [await share(user), await share(user, { source }), await share(user)];
  const statuses = () => Promise.all(shares.map(async ({ url }) => (await anonymous.get(url)).status));
  const key = new URL(shares[0].url).searchParams.get('key')!;
  expect((await anonymous.get(shares[0].url.slice(0, -1))).status).toBe(404);
  expect((await anonymous.as(key).get('/userfeeds')).status).toBe(401);
  const readKey = user.as((await user.ok('POST', '/apikeys', { name: 'Reads', scope: 'read' })).token);
  expect((await readKey.get('/shares')).status).toBe(403);

  const exported = (await user.get('/user/export')).text;
  const events = (await feedlog.operator.get(`/admin/events?stream=shares-${user.id}`)).text;
  for (const text of [exported, events]) expect(text).toContain(shares[0].id);
  expect(exported + events + feedlog.output).not.toContain(key);

  await user.ok('DELETE', `/shares/${shares[0].id}`);
  await user.ok('DELETE', `/source/${source}`);
  expect(await statuses()).toEqual([404, 410, 200]);
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: true });
  expect(await statuses()).toEqual([404, 404, 404]);
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: false });
  expect(await statuses()).toEqual([404, 410, 200]);
  const { token } = await anonymous.ok('POST', '/token', { username: user.username, password: PASSWORD });
  await user.as(token).ok('DELETE', '/user', { password: PASSWORD });
  expect(await statuses()).toEqual([404, 404, 404]);
});

it('limits the requests for one share, and not those for another', async () => {
  const user = await feedlog.user();
  const [busy, quiet] = [await share(user), await share(user)];
  const answers = await Promise.all(Array.from({ length: 121 }, () => anonymous.get(busy.url)));
  expect(answers.filter(({ status }) => status !== 200).map(({ status }) => status)).toEqual([429]);
  expect((await anonymous.get(quiet.url)).status).toBe(200);
});
