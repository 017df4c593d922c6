import { Feedlog, type User } from '../support/feedlog.js';
import { mongoText } from '../support/mongo.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const KB = 1000;
const feedlog = Feedlog.forTests({ USER_QUOTA_MB: '100' });
const publisher = Publisher.forTests();

const text = (bytes: number) => `<p>${'Some words here. '.repeat(bytes / 17)}</p>`;
const items = (count: number, bytes = 100 * KB) => posts(1, count).map((post) => ({ ...post, content: text(bytes) }));
const stored = async (user: User) => (await user.ok('GET', '/user/storage')).storedBytes;
const setQuota = (user: User, quotaBytes: unknown) =>
  feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { quotaBytes });
const subscribe = async (user: User, url: string, more = {}) => (await user.ok('POST', '/source', { url, ...more })).id;
const finished = (user: User) =>
  until(async () => {
    const tasks = await user.list('/scrape');
    return tasks.every(({ status }) => status === 'completed' || status === 'failed') && tasks;
  });

function article(bytes: number, path?: string) {
  const page = publisher.page(`<title>A page</title><article>${text(bytes)}</article>`, path);
  page.headers = { 'content-type': 'text/html' };
  return page;
}

it('counts feeds, revisions, tasks, comments and saved pages in bytes, and what is deleted no longer', async () => {
  const user = await feedlog.user();
  expect(await user.ok('GET', '/user/storage')).toEqual({ storedBytes: 0, quotaBytes: 100 * 2 ** 20 });
  const feed = publisher.feed([{ guid: 'a', content: '語'.repeat(10 * KB) }]);
  const source = await subscribe(user, feed.url);
  expect(Math.floor((await stored(user)) / KB)).toBe(30);
  feed.publish([{ guid: 'a', content: '話'.repeat(10 * KB) }]);
  await user.ok('POST', `/source/${source}/refresh`);
  const before = await stored(user);
  expect(Math.floor(before / KB)).toBe(60);

  const [entry] = await user.list('/userfeeds');
  const comment = await user.ok('POST', '/comment', { feed: entry.id, message: 'x'.repeat(KB) });
  expect(Math.floor(((await stored(user)) - before) / KB)).toBe(1);
  const { taskId } = await user.ok('POST', '/scrape', { url: article(50 * KB).url, stages: [] });
  await finished(user);
  const withTask = await stored(user);
  expect(withTask).toBeGreaterThan(before + 50 * KB);
  const saved = await user.ok('POST', '/userfeeds', { url: article(50 * KB).url });
  await until(async () => (await user.ok('GET', `/userfeed/${saved.id}`)).title === 'A page');
  expect(await stored(user)).toBeGreaterThan(withTask + 50 * KB);

  await user.ok('DELETE', `/feed/${entry.id}/comments/${comment.id}`);
  await user.ok('DELETE', `/scrape/${taskId}`);
  await user.ok('PUT', `/userfeed/${saved.id}`, { is_bookmarked: false });
  await until(async () => (await stored(user)) === before);
});

it('counts a shared feed for each user, and one that was left for whoever left last', async () => {
  const [first, last] = [await feedlog.user(), await feedlog.user()];
  const { url } = publisher.feed(items(2));
  const sources = [await subscribe(first, url), await subscribe(last, url)];
  const bytes = await stored(first);
  expect([bytes > 200 * KB, await stored(last)]).toEqual([true, bytes]);
  const [entry] = await first.list('/userfeeds');
  await first.ok('PUT', `/userfeed/${entry.id}`, { is_starred: true });
  await first.ok('DELETE', `/source/${sources[0]}`);
  expect(await stored(first)).toBe(bytes);
  await first.ok('PUT', `/userfeed/${entry.id}`, { is_starred: false });
  await last.ok('DELETE', `/source/${sources[1]}`);
  expect([await stored(first), await stored(last)]).toEqual([0, bytes]);

  await setQuota(last, bytes);
  await until(async () => (await stored(last)) === 0);
});

it('refuses what would add more, with a way out, and lets the user read, mark and delete', async () => {
  const user = await feedlog.user();
  const source = await subscribe(user, publisher.feed(items(2)).url);
  const [entry] = await user.list('/userfeeds');
  await setQuota(user, 150 * KB);
  const other = publisher.feed(items(1));
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  const reader = '/reader/api/0/subscription';
  for (const [path, body, headers] of [
    ['/source', { url: other.url }],
    ['/opml', opml([outline(other.url)])],
    ['/scrape', { url: other.url }],
    ['/scrape/batch', { urls: [other.url] }],
    ['/userfeeds', { url: other.url }],
    [`/userfeed/${entry.id}/process`, {}],
    ['/comment', { feed: entry.id, message: 'Mine' }],
    [`/source/${source}/refresh`],
    [`${reader}/quickadd`, `quickadd=${other.url}`, form],
    [`${reader}/edit`, `ac=subscribe&s=feed/${other.url}`, form],
    [`${reader}/import`, opml([outline(other.url)])],
  ] as [string, unknown, typeof form?][]) {
    const answer = await user.send('POST', path, body, headers);
    expect([path, answer.status, answer.body.detail]).toEqual([path, 507, expect.stringContaining('To make room')]);
  }
  expect(other.requests).toEqual([]);

  expect(await user.list('/userfeeds?q=words')).toHaveLength(2);
  await user.ok('PUT', `/userfeed/${entry.id}`, { is_read: true });
  await user.ok('GET', '/user/export');
  await user.ok('DELETE', `/source/${source}`);
  await until(async () => (await user.send('POST', '/source', { url: other.url })).status === 201);
});

it('pauses a feed only while none of its subscribers has room, says why, and resumes by itself', async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const feed = publisher.feed(items(1));
  const path = `/source/${await subscribe(user, feed.url)}`;
  await subscribe(other, feed.url);
  await setQuota(user, 0);
  feed.publish(items(2));
  await until(async () => (await user.send('POST', `${path}/refresh`)).status === 200);
  expect(await user.ok('GET', path)).toMatchObject({ unread: 2, error: null });

  await setQuota(other, 0);
  expect(await user.ok('GET', path)).toMatchObject({
    error: expect.stringMatching(/paused.*quota/),
    nextFetchAt: null,
  });
  feed.publish(items(3));
  await user.ok('POST', '/refresh');
  await until(async () => (await mongoText(feedlog)).includes('"overQuota":true'));
  expect((await user.ok('GET', path)).unread).toBe(2);

  await setQuota(other, null);
  await until(async () => (await user.ok('GET', path)).unread === 3);
  expect(await user.ok('GET', path)).toMatchObject({ error: null, nextFetchAt: expect.any(String) });
});

it('stops an import, concurrent subscriptions and queued scrapes close to the quota', async () => {
  const [importer, subscriber, scraper] = [await feedlog.user(), await feedlog.user(), await feedlog.user()];
  for (const user of [importer, subscriber, scraper]) await setQuota(user, 250 * KB);
  const feeds = () => Array.from({ length: 30 }, () => publisher.feed(items(1)).url);

  await importer.ok('POST', '/opml', opml(feeds().map(outline)));
  await until(async () => (await mongoText(feedlog)).match(/"overQuota":true/g)?.length === 27);
  expect(await importer.list('/userfeeds')).toHaveLength(3);

  const answers = await Promise.all(feeds().map((url) => subscriber.send('POST', '/source', { url })));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([201, 507]));
  expect(await stored(subscriber)).toBeLessThan(1000 * KB);

  const urls = Array.from({ length: 30 }, () => article(100 * KB).url);
  await scraper.ok('POST', '/scrape/batch', { urls, stages: [] });
  const failed = (await finished(scraper)).filter(({ error }) => error?.code === 'over_quota');
  expect(failed.length).toBeGreaterThanOrEqual(27);
  await setQuota(scraper, null);
  await scraper.ok('POST', `/scrape/${failed[0].taskId}/retry`);
  await until(async () => (await scraper.ok('GET', `/scrape/${failed[0].taskId}`)).status === 'completed');
});

it('counts no pruned entry, and a spared one once', async () => {
  const user = await feedlog.user();
  const feed = publisher.feed(items(4));
  const source = await subscribe(user, feed.url);
  feed.publish(items(4).slice(0, 1));
  await user.ok('POST', `/source/${source}/refresh`);
  const [oldest] = await user.list('/userfeeds?order=oldest');
  await user.ok('PUT', `/userfeed/${oldest.id}`, { is_starred: true });
  const before = await stored(user);
  await feedlog.operator.ok('POST', '/admin/prune', { olderThanDays: 0 });
  expect(await stored(user)).toBe(before / 2);
});

it('lets the operator see and set quotas, on record, and a rebuild gives the same figures [slow]', async () => {
  const user = await feedlog.user('limited');
  await subscribe(user, publisher.feed(items(2)).url);
  expect((await feedlog.command('users', 'quota', 'limited', '1.5')).stdout).toContain('may store 1.5 MiB');
  expect((await feedlog.command('users', 'list')).stdout).toMatch(/0\.2 MiB +1\.5 MiB +\S+ +enabled +limited/);
  expect(await feedlog.command('users', 'quota', 'limited', 'lots')).toMatchObject({ code: 1 });
  expect((await feedlog.operator.list('/admin/events?actor=operator&type=QuotaSet')).at(-1).data).toEqual({
    user: user.id,
    quotaBytes: 1.5 * 2 ** 20,
  });
  const put = (id: string, quotaBytes: unknown) => feedlog.operator.send('PUT', `/admin/users/${id}`, { quotaBytes });
  expect([(await put('nobody', 1)).status, (await put(user.id, -1)).status]).toEqual([404, 400]);
  expect((await user.send('PUT', `/admin/users/${user.id}`, { quotaBytes: null })).status).toBe(403);

  const before = await feedlog.operator.list('/admin/users');
  await feedlog.stop();
  await feedlog.start('--afresh');
  expect(await feedlog.operator.list('/admin/users')).toEqual(before.map((each) => ({ ...each, lastSeenAt: null })));
});
