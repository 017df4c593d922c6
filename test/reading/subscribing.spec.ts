import { Feedlog } from '../support/feedlog.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ FETCH_NETWORKS: '127.0.0.1/32', LOG_LEVEL: 'debug' });
const publisher = Publisher.forTests();
const elsewhere = Publisher.forTests();

const SECRET = 'open sesame';
const basic = (password: string) => `Basic ${btoa(`member:${password}`)}`;

function protectedFeed() {
  const feed = Object.assign(publisher.page(''), { password: SECRET });
  feed.handler = ({ headers }, response) =>
    headers.authorization === basic(feed.password) ? response.end(rss(posts(1, 2))) : response.writeHead(401).end();
  return feed;
}

describe('POST /source', () => {
  it('makes one request, and answers with the source', async () => {
    const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, 2), 'Its title')];
    const answer = await user.send('POST', '/source', { url: feed.url });
    expect(answer).toMatchObject({
      status: 201,
      body: { url: feed.url, name: 'Its title', category: null, unread: 2, error: null },
    });
    expect((await user.send('POST', '/source', { url: `${feed.url}#top` })).status).toBe(409);
    expect(feed.requests).toHaveLength(1);
  });

  it.each([
    ['spaces around it', (url: string) => `  ${url}\n`],
    ['no scheme', (url: string) => url.replace('http://', '')],
    ['feed://', (url: string) => url.replace('http://', 'feed://')],
  ])('takes an address with %s', async (_, retype) => {
    const { url } = publisher.feed(posts(1, 1));
    expect(await (await feedlog.user()).ok('POST', '/source', { url: retype(url) })).toMatchObject({ url, unread: 1 });
  });

  it("finds a site's feed, past a link that is broken", async () => {
    const feed = publisher.feed(posts(1, 1));
    const link = (href: string) => `<link rel="alternate" type="application/rss+xml" href="${href}">`;
    const site = publisher.page(
      `<!doctype html><html><head>${link('/missing')}${link(new URL(feed.url).pathname)}</head></html>`,
    );
    const user = await feedlog.user();
    expect((await user.ok('POST', '/source', { url: site.url })).url).toBe(feed.url);
    expect((await user.send('POST', '/source', { url: site.url })).status).toBe(409);
  });

  it('says why nothing can be read, and subscribes to nothing', async () => {
    const user = await feedlog.user();
    const refusal = async (body: object) => (await user.send('POST', '/source', body)).body;
    const because = (status: number, cause: string) => ({ status, detail: expect.stringContaining(cause) });
    expect(await refusal({ name: 'News' })).toMatchObject(because(400, 'POST /category'));
    expect(await refusal({ url: 'file:///etc/passwd' })).toMatchObject(because(400, 'url'));
    expect(await refusal({ url: `${publisher.origin}/missing` })).toMatchObject(because(422, '404'));
    expect(await refusal({ url: publisher.page('<!doctype html><html><p>Hello</html>').url })).toMatchObject(
      because(422, 'links to no feed'),
    );
    expect(await refusal({ url: protectedFeed().url })).toMatchObject(because(422, 'needs a username'));
    expect(await refusal({ url: publisher.origin.replace('127.0.0.1', '127.0.0.2') })).toMatchObject(
      because(422, 'FETCH_NETWORKS'),
    );
    expect(await user.list('/source')).toEqual([]);
  });

  it('starts a later subscriber at what the feed offers now, a pinned post included', async () => {
    const [first, second, feed] = [await feedlog.user(), await feedlog.user(), publisher.feed(posts(1, 4))];
    await first.ok('POST', '/source', { url: feed.url });
    const [hidden] = (await first.list('/userfeeds')).filter(({ title }) => title === 'Post 2');
    feed.publish([...posts(1, 1), ...posts(4, 5)]);
    await second.ok('POST', '/source', { url: feed.url });
    expect((await second.list('/userfeeds')).map(({ title }) => title)).toEqual(['Post 5', 'Post 4', 'Post 1']);
    expect((await second.get(`/userfeed/${hidden.id}`)).status).toBe(404);
    expect((await first.ok('GET', '/unread')).total).toBe(5);
  });
});

describe('a feed behind a password', () => {
  it("stays its owner's, and its credentials show nowhere", async () => {
    const [owner, other, feed] = [await feedlog.user(), await feedlog.user(), protectedFeed()];
    const source = await owner.ok('POST', '/source', {
      url: feed.url.replace('//', `//member:${encodeURIComponent(SECRET)}@`),
    });
    expect(source).toMatchObject({ url: feed.url, unread: 2 });
    expect((await other.send('POST', '/source', { url: feed.url })).status).toBe(422);
    await other.ok('POST', '/opml', opml([outline(feed.url)]));
    await until(async () => (await other.list('/source'))[0].error);
    expect(await other.list('/userfeeds')).toEqual([]);

    const paths = ['/source', '/opml', `/source/${source.id}/history`, '/user/export'];
    const shown = await Promise.all([
      ...paths.map((path) => owner.get(path)),
      feedlog.operator.get('/admin/events?limit=1000'),
    ]);
    expect(shown.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
    expect(shown.map(({ text }) => text).join() + feedlog.output).not.toMatch(/sesame|member/);
  });

  it('is subscribed to once when the same request comes several times at once', async () => {
    const [user, typed, listed] = [await feedlog.user(), protectedFeed(), protectedFeed()];
    const fourTimes = (path: string, body: unknown) =>
      Promise.all(Array.from({ length: 4 }, () => user.send('POST', path, body)));
    const added = await fourTimes('/source', { url: typed.url, username: 'member', password: SECRET });
    const imported = await fourTimes('/opml', opml([outline(listed.url.replace('//', '//member:x@'))]));
    expect(added.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
    expect(imported.map(({ body }) => body.added).sort()).toEqual([0, 0, 0, 1]);
    expect(await user.list('/source')).toHaveLength(2);
  });

  it('takes a new password', async () => {
    const [user, feed] = [await feedlog.user(), protectedFeed()];
    const { id } = await user.ok('POST', '/source', { url: feed.url, username: 'member', password: SECRET });
    feed.password = 'another';
    expect((await user.ok('POST', `/source/${id}/refresh`)).outcome).toBe('failed');
    await user.ok('PUT', `/source/${id}`, { username: 'member', password: 'another' });
    expect((await user.ok('POST', `/source/${id}/refresh`)).outcome).toBe('unchanged');
  });

  it('sends its credentials to no other host, however often it is redirected there', async () => {
    const [user, feed, target] = [await feedlog.user(), protectedFeed(), elsewhere.feed(posts(1, 3))];
    const { id } = await user.ok('POST', '/source', { url: feed.url, username: 'member', password: SECRET });
    feed.handler = (_, response) => response.writeHead(301, { location: target.url }).end();
    for (let poll = 0; poll < 3; poll++) await user.ok('POST', `/source/${id}/refresh`);
    expect(target.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined]);
  });
});

describe('OPML', () => {
  it('subscribes at once, reports bad rows, fetches in the background, and comes back out whole', async () => {
    const [user, copy] = [await feedlog.user(), await feedlog.user()];
    const [a, b, c] = [publisher.feed(posts(1, 1), 'A'), publisher.feed(posts(1, 2)), publisher.feed(posts(1, 3), 'C')];
    await user.ok('POST', '/source', { url: c.url });
    const file = opml([
      `<outline text="R&amp;D &lt;lab&gt;">${outline(a.url)}<outline TEXT="Named" XMLURL="${b.url}"/></outline>`,
      '<outline text="Empty"/>',
      ...[a.url, c.url, 'gopher://nowhere'].map(outline),
    ]);
    const answer = await user.send('POST', '/opml', Buffer.from(`\ufeff${file}`, 'utf16le'), {
      'content-type': 'application/json',
    });
    expect(answer).toMatchObject({ status: 202, body: { added: 2 } });
    expect(answer.body.skipped.map(({ url }) => url).sort()).toEqual([a.url, c.url, 'gopher://nowhere'].sort());
    expect(await user.list('/source')).toHaveLength(3);
    await until(async () => (await user.ok('GET', '/unread')).total === 6);
    expect(await user.list('/categories')).toMatchObject([
      { name: 'Empty', unread: 0 },
      { name: 'R&D <lab>', unread: 3 },
    ]);

    const exported = (await user.get('/opml')).text;
    expect(await copy.ok('POST', '/opml', exported)).toEqual({ added: 3, skipped: [] });
    await until(async () => (await copy.ok('GET', '/unread')).total === 6);
    expect((await copy.get('/opml')).text).toBe(exported);
    expect((await copy.list('/source')).map(({ name, unread }) => [name, unread])).toEqual([
      ['A', 1],
      ['C', 3],
      ['Named', 2],
    ]);
  });

  it("carries full text and stages, and lets a source go on following its feed's title", async () => {
    const [user, copy] = [await feedlog.user(), await feedlog.user()];
    const [a, b, c] = [publisher.feed([], 'A'), publisher.feed([], 'B'), publisher.feed([], 'C')];
    await user.ok('POST', '/source', { url: a.url, fullText: true });
    await user.ok('POST', '/source', { url: b.url, name: 'B', stages: ['seoKeywords', 'sentimentAnalysis'] });
    await user.ok('POST', '/source', { url: c.url });
    const exported = (await user.get('/opml')).text;
    expect(exported).toContain('text="C" title="C"');
    await copy.ok('POST', '/opml', exported);
    for (const feed of [b, c]) feed.publish(posts(1, 1), 'Renamed');
    for (const { id } of await copy.list('/source')) await copy.ok('POST', `/source/${id}/refresh`);
    expect(await copy.list('/source')).toMatchObject([
      { name: 'A', fullText: true, stages: [] },
      { name: 'B', fullText: true, stages: ['sentimentAnalysis', 'seoKeywords'] },
      { name: 'Renamed', fullText: false, stages: [] },
    ]);
  });

  it('reports an unknown stage, and refuses a file in which too many rows ask for full text', async () => {
    const user = await feedlog.user();
    const row = (n: number, own: string) => `<outline xmlUrl="${publisher.origin}/row/${n}" feedlog:${own}/>`;
    expect(await user.ok('POST', '/opml', opml([row(0, 'stages="unheardOf"')]))).toMatchObject({
      added: 0,
      skipped: [{ reason: expect.stringContaining('stages') }],
    });
    const rows = Array.from({ length: 1001 }, (_, n) => row(n, 'fullText="true"'));
    expect((await user.send('POST', '/opml', opml(rows))).status).toBe(409);
    expect(await user.list('/source')).toEqual([]);
  });

  it.each([
    ['', 'empty'],
    ['<html></html>', 'not OPML'],
  ])('refuses %j as %s', async (file, cause) => {
    const answer = await (await feedlog.user()).send('POST', '/opml', file);
    expect(answer.body).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
  });
});
