import { EventEmitter, once } from 'node:events';
import { Feedlog } from '../support/feedlog.js';
import { importEnded, importFile, starredItems } from '../support/imports.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { until } from '../support/until.js';
import { expectNoChange, marksOf, zip } from './support.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const READ = 'user/-/state/com.google/read';
const STARRED = 'user/-/state/com.google/starred';

/** Post `n`, as another reader exports it. */
function item(n: number, origin: object, categories: string[], rest = {}) {
  const { guid, title, date } = posts(n, n)[0]!;
  const alternate = [{ href: `${publisher.origin}/posts/${guid}` }];
  return { title, published: date!.getTime() / 1000, alternate, origin, categories, ...rest };
}

it("reads Google Reader's stars, cleans their markup, and lets nothing into a shared feed", async () => {
  const feed = publisher.feed(posts(2, 3));
  const [user, neighbour] = [await feedlog.user(), await feedlog.user()];
  for (const each of [user, neighbour]) await each.ok('POST', '/source', { url: feed.url });
  const before = await neighbour.list('/userfeeds');
  const origin = { streamId: `feed/${feed.url}` };
  const content = { content: '<p onclick="a()">Forged <a href="/b">text</a></p><script>c()</script>' };
  const file = starredItems([
    item(1, origin, [READ, 'user/1/label/Tea', 'Kettles'], { content, annotations: [{ content: 'My note' }] }),
    item(2, origin, [`user/1/label/${'long'.repeat(200)}`], { content }),
  ]);
  expect(await importFile(user, file)).toMatchObject({
    status: 'completed',
    entries: 2,
    kept: 1,
    skipped: [{ reason: expect.stringMatching(/^The label "long.* is left out/) }],
  });
  expect(await marksOf(user)).toEqual({ 'Post 1': 'kept read starred Tea', 'Post 2': 'starred', 'Post 3': '' });
  const [kept] = await user.list('/userfeeds?is_starred=true&q=forged');
  expect(kept).toMatchObject({ title: 'Post 1', publishedAt: '2020-01-01T01:00:00.000Z', tags: ['Kettles'] });
  expect(kept.content).toContain(`href="${publisher.origin}/b"`);
  expect(kept.content).not.toMatch(/onclick|script/);
  expect(await user.list(`/feed/${kept.id}`)).toMatchObject([{ message: 'My note', private: true }]);
  expect(await neighbour.list('/userfeeds')).toEqual(before);
  expect((await neighbour.get(`/userfeed/${kept.id}`)).status).toBe(404);
  const { url } = await user.ok('POST', '/shares', { name: 'Stars', is_starred: true });
  expect((await feedlog.anonymous.get(url)).text.match(/<title.*?>Post \d/g)).toEqual([expect.stringMatching(/2$/)]);
  await expectNoChange(feedlog, user, () => importFile(user, file));

  await user.ok('PUT', `/userfeed/${kept.id}`, { is_starred: false, labels: [] });
  expect(await marksOf(user)).toEqual({ 'Post 2': 'starred', 'Post 3': '' });
  await importFile(user, file);
  expect(await marksOf(user)).toHaveProperty(['Post 1'], 'kept read starred Tea');
});

it("reads FreshRSS's zip, and reports a file in it that it cannot", async () => {
  const feed = publisher.feed(posts(2, 4));
  const origin = { streamId: 'feed/7', feedUrl: feed.url };
  const file = zip({
    'starred_2026-01-01.json': starredItems(
      [
        item(1, origin, [STARRED], { guid: 'post-1', published: 1e12 }),
        item(2, origin, ['user/-/label/News'], { guid: 'post-2' }),
      ],
      'user/me/state/org.freshrss/starred',
    ),
    'feed_2026-01-01_1_7.json': starredItems(
      [item(2, origin, ['user/-/label/News'], { guid: 'post-2' }), item(3, origin, [READ], { guid: 'post-3' })],
      'user/me/state/org.freshrss/feed/7',
    ),
    'feeds_2026-01-01.opml.xml': opml([`<outline text="News">${outline(feed.url)}</outline>`]),
    '__MACOSX/._feeds': 'none of ours',
    'notes.txt': 'Remember the milk',
  });
  const user = await feedlog.user();
  expect(await importFile(user, file)).toMatchObject({ sources: 1, entries: 3, skipped: [{ url: 'notes.txt' }] });
  expect(await marksOf(user)).toEqual({ 'Post 1': 'kept starred', 'Post 2': 'News', 'Post 3': 'read', 'Post 4': '' });
  expect(await user.list('/categories')).toMatchObject([{ name: 'News' }]);
  expect(await user.list('/userfeeds?is_starred=true')).toMatchObject([{ publishedAt: '2001-09-09T01:46:40.000Z' }]);
  await expectNoChange(feedlog, user, () => importFile(user, file));
});

it("restores an account's export", async () => {
  const old = await feedlog.user();
  const feed = publisher.feed(posts(1, 4));
  const { id: category } = await old.ok('POST', '/category', { name: 'News' });
  const { id } = await old.ok('POST', '/source', { url: feed.url, name: 'My name', category, pollMinutes: 90 });
  const entries = await old.list('/userfeeds?order=oldest');
  await old.ok('PUT', `/userfeed/${entries[0].id}`, { is_bookmarked: true, is_read: true, labels: ['Tea'] });
  await old.ok('PUT', `/userfeed/${entries[1].id}`, { is_read: true });
  await old.ok('POST', '/comment', { feed: entries[2].id, message: 'Said in public' });
  const page = publisher.page('<main><p id="price">Ten</p><p id="stock">Few</p></main>');
  page.headers = { 'content-type': 'text/html' };
  for (const selector of ['#price', '#stock'])
    await old.ok('POST', '/source', { url: page.url, kind: 'page', selector, name: selector });
  const rules = [
    { name: 'Scoped', q: 'post', source: id, actions: { star: true } },
    { name: 'Filed', pattern: { field: 'title', regex: 'x' }, category, actions: { read: true } },
  ];
  for (const rule of rules) await old.ok('POST', '/rules', rule);
  await old.ok('POST', '/rules', { q: 'tea', actions: { webhook: `${publisher.origin}/hook` } });
  await old.ok('PUT', '/user/settings', { duplicates: 'read' });
  await old.ok('POST', '/shares', { name: 'Mine' });
  feed.publish(posts(2, 4));
  await old.ok('POST', `/source/${id}/refresh`);
  await old.ok('PUT', `/source/${id}`, { paused: true });
  const file = (await old.get('/user/export')).text;

  const user = await feedlog.user();
  const { skipped } = await importFile(user, file);
  expect(skipped).toEqual([
    { url: '', reason: expect.stringMatching(/^1 item of shares/) },
    { url: publisher.origin, reason: expect.stringMatching(/webhook is left out/) },
  ]);
  const own = (await user.list('/source')).find(({ url }) => url === feed.url);
  expect(await user.list('/rules')).toMatchObject([
    { ...rules[0], source: own.id },
    { ...rules[1], category: own.category },
  ]);
  expect(await user.ok('GET', '/user/settings')).toEqual({ duplicates: 'read' });
  expect(await marksOf(user)).toEqual({ ...(await marksOf(old)), 'Post 1': 'kept read bookmarked Tea' });
  expect((await user.list('/source')).sort((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { kind: 'page', selector: '#price' },
    { kind: 'page', selector: '#stock' },
    { name: 'My name', pollMinutes: 90, paused: true },
  ]);
  expect(await user.list('/userfeeds?is_bookmarked=true')).toMatchObject([{ content: entries[0].content }]);
  expect(await old.list(`/feed/${entries[2].id}`)).toHaveLength(1);
  expect(await user.list(`/feed/${entries[2].id}`)).toMatchObject([{ private: false }, { private: true }]);
  await expectNoChange(feedlog, user, () => importFile(user, file));
  await expectNoChange(feedlog, old, () => importFile(old, file));
});

it.each(['/opml', '/import/file'])("turns Miniflux's OPML attributes into settings and rules at %s", async (path) => {
  const rows = [
    'm:blocklistRules="(?i)POST 1" m:blockFilterEntryRules="EntryContent=Post 2&#xA;EntryDate=future"',
    'm:keeplistRules="Post 5"',
    'm:keeplistRules="Post 7" m:keepFilterEntryRules="EntryTitle=8&#xA;EntryURL=post-9"',
    'm:keepFilterEntryRules="EntryTitle=10&#xA;EntryDate=future" m:blocklistRules="(" m:rewriteRules="nl2br"',
    'm:disabled="true" m:crawler="true" m:userAgent="Mine/1"',
  ];
  const feeds = rows.map((_, n) => publisher.feed(n < 4 ? posts(3 * n + 1, 3 * n + 3) : []));
  const file = opml(rows.map((row, n) => outline(feeds[n]!.url).replace('/>', ` ${row}/>`))).replace(
    '<opml',
    '<opml xmlns:m="https://miniflux.app/opml"',
  );
  const user = await feedlog.user();
  const { skipped } = await (path === '/opml' ? user.ok('POST', path, file) : importFile(user, file));
  expect(skipped).toEqual([
    { url: feeds[0]!.url, reason: expect.stringMatching(/blockFilterEntryRules.*EntryDate=future/) },
    { url: feeds[3]!.url, reason: expect.stringMatching(/keepFilterEntryRules.*EntryDate=future/) },
    { url: feeds[3]!.url, reason: expect.stringContaining('rewriteRules') },
    { url: feeds[3]!.url, reason: expect.stringMatching(/Blocked in Miniflux.*regex/) },
  ]);
  await until(async () => (await user.list('/userfeeds')).length === 12);
  const unread = await user.list('/userfeeds?is_read=false&order=oldest');
  expect(unread.map(({ title }) => title)).toEqual([3, 5, 8, 9, 10, 11, 12].map((n) => `Post ${n}`));
  const configured = (await user.list('/source')).find(({ url }) => url === feeds[4]!.url);
  expect(configured).toMatchObject({ paused: true, fullText: true, userAgent: 'Mine/1' });
  await expectNoChange(feedlog, user, () => importFile(user, file));
});

it('makes no second copy of a rule whose webhook the export leaves out', async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/rules', { q: 'tea', actions: { star: true, webhook: `${publisher.origin}/hook` } });
  await importFile(user, (await user.get('/user/export')).text);
  expect(await user.list('/rules')).toHaveLength(1);
});

it('comments once on an entry that it kept while the feed was down', async () => {
  const [old, user, feed] = [await feedlog.user(), await feedlog.user(), publisher.feed(posts(1, 1))];
  await old.ok('POST', '/source', { url: feed.url });
  const [{ id }] = await old.list('/userfeeds');
  await old.ok('PUT', `/userfeed/${id}`, { is_starred: true });
  await old.ok('POST', '/comment', { feed: id, message: 'Once', private: true });
  const file = (await old.get('/user/export')).text;
  for (const status of [404, 200]) {
    feed.status = status;
    await importFile(user, file);
  }
  expect((await user.ok('GET', '/user/export')).comments).toHaveLength(1);
});

it('keeps entries apart that only their text tells apart', async () => {
  const user = await feedlog.user();
  const note = (content: string, published?: number) => ({
    title: 'Note',
    published,
    content: { content },
    categories: [`user/-/label/${content}`],
  });
  const file = starredItems([note('a'), note('b'), note('c', 1e9), note('d', 1e9), note('d', 1e9)]);
  await importFile(user, file);
  await expectNoChange(feedlog, user, () => importFile(user, file));
  const kept = await user.list('/userfeeds?is_starred=true');
  expect(kept.map(({ content, labels }) => [content, ...labels].join('')).sort()).toEqual(['aa', 'bb', 'cc', 'dd']);
});

it('knows a source again after a redirect or the user has changed its address', async () => {
  const [redirected, dead] = [publisher.page(''), publisher.page('')];
  const [target, fixed] = [publisher.feed(posts(1, 1)), publisher.feed(posts(2, 2))];
  Object.assign(redirected, { status: 301, headers: { location: target.url } });
  const file = zip({
    'feeds.opml': opml([outline(redirected.url.replace('//', '//me:secret@')), outline(dead.url)]),
    'read.json': starredItems([item(2, { streamId: `feed/${dead.url}` }, [READ])], 'user/1/state/com.google/read'),
  });
  const user = await feedlog.user();
  await importFile(user, file);
  const sourceAt = async (url: string) => (await user.list('/source')).find((each) => each.url === url);
  await user.ok('PUT', `/source/${(await sourceAt(dead.url)).id}`, { url: fixed.url });
  await until(async () => {
    await user.ok('POST', '/refresh');
    return sourceAt(target.url);
  });
  expect(await importFile(user, file)).toMatchObject({ sources: 2, entries: 1, skipped: [] });
  expect(await user.list('/source')).toHaveLength(2);
  expect(await marksOf(user)).toEqual({ 'Post 1': '', 'Post 2': 'read' });
});

it("makes Miniflux's rules before it waits for the feeds, so that what they mute is never unread", async () => {
  const [feed, slow] = [publisher.feed(posts(1, 2)), publisher.page('')];
  const opened = new EventEmitter();
  const opening = once(opened, 'open');
  slow.handler = (_, response) => void opening.then(() => response.end(rss([])));
  const filters = 'miniflux:blockFilterEntryRules="EntryTitle=1&#xA;EntryCommentsURL=."';
  const user = await feedlog.user();
  const file = opml([outline(feed.url).replace('/>', ` ${filters}/>`), outline(slow.url)]);
  const started = await user.ok('POST', '/import/file', file);
  await until(async () => (await marksOf(user))['Post 1'] === 'read');
  opened.emit('open');
  expect(await importEnded(user, started)).toMatchObject({ status: 'completed', skipped: [] });
  expect(await marksOf(user)).toEqual({ 'Post 1': 'read', 'Post 2': '' });
});

it('refuses at once what it cannot read, and names the cause', async () => {
  const user = await feedlog.user();
  const whole = zip({ 'feeds.opml': opml([]) });
  const files: [string | Uint8Array, RegExp][] = [
    ['', /is empty/],
    ['name,url', /is not OPML, Google Reader JSON/],
    ['{"items": [{"title": "secret', /^(?!.*secret).*not valid JSON/],
    ['{"version": "1.1", "items": []}', /is JSON, but not/],
    ['{"items": [7]}', /at items\.0/],
    ['{"exportedAt": "yesterday"}', /at exportedAt/],
    [opml([]).slice(0, -7), /cut off/],
    [whole.subarray(0, -10), /zip cannot be read/],
    [zip({ 'a.json': ' '.repeat(10_000) }, 10), /zip cannot be read/],
    [zip({ 'a.json': '{}' }, 2 ** 30), /more than 256 MiB/],
    [zip({ 'inner.zip': whole }), /nothing to import\. inner\.zip/],
  ];
  for (const [file, detail] of files)
    expect((await user.send('POST', '/import/file', file)).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(detail),
    });
});
