// Whoever gives an address gets what that address serves now, and nothing that it served to others before.
import { Clock } from '../support/faults/clock.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { opml, outline, type Page, posts, Publisher } from '../support/publisher.js';
import { ALL, readerApp } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';

const [MINUTE, DAY] = [60_000, 86_400_000];

const clock = new Clock();
const feedlog = Feedlog.forTests({ ...clock.settings, REFRESH_COOLDOWN_SECONDS: '60' });
const [publisher, elsewhere] = [Publisher.forTests(), Publisher.forTests()];

const titles = async (user: User) => (await user.list('/userfeeds')).map(({ title }) => title).sort();
const sourceOf = async (user: User) => (await user.list('/source'))[0];

async function refresh(user: User) {
  clock.advance(MINUTE);
  return user.ok('POST', `/source/${(await sourceOf(user)).id}/refresh`);
}

async function subscriber({ url }: Page) {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url });
  return user;
}

async function importer({ url }: Page) {
  const user = await feedlog.user();
  expect(await user.ok('POST', '/opml', opml([outline(url)]))).toEqual({ added: 1, skipped: [] });
  return user;
}

/** The titles of a user's entries, once there are any. */
const firstTitles = (user: User) => until(async () => (await titles(user)).join(), 10_000);

describe('a feed that others have fetched', () => {
  it('shows nothing to an importer until a fetch succeeds, and then only what it offers', async () => {
    const feed = publisher.feed(posts(1, 3), 'Members only');
    feed.body = String(feed.body).replace('<channel>', '<channel><description>Members only, in brief</description>');
    const member = await subscriber(feed);
    const [entry] = await member.list('/userfeeds');
    expect(await member.list('/source')).toMatchObject([{ description: 'Members only, in brief' }]);
    feed.status = 403;
    const user = await importer(feed);
    const { id } = await until(async () => (await user.list('/source')).find(({ error }) => error), 10_000);
    await feedlog.operator.ok('POST', '/admin/projections/subscriptions/rebuild');
    await feedlog.restart();

    const app = await readerApp(feedlog, user);
    const [source, at] = [`/source/${id}`, `at=${new Date(clock.now()).toISOString()}`];
    const lists = ['/source', '/userfeeds', '/userfeeds?q=text', '/changes', '/opml', '/user/export', `/feed/${id}`];
    for (const answer of [
      ...(await Promise.all([...lists, `${source}?${at}`, `${source}/history`].map((path) => user.get(path)))),
      ...(await Promise.all(['subscription/list?output=json', `stream/contents/${ALL}`].map(app.get))),
      await app.post('stream/items/contents', `i=${entry.id}`),
    ])
      expect(answer).toMatchObject({ status: 200, text: expect.not.stringMatching(/Members only|Post \d/) });
    expect((await user.ok('GET', '/unread')).total).toBe(0);
    for (const answer of [
      await user.get(`/userfeed/${entry.id}`),
      await user.get(`/userfeed/${entry.id}/history`),
      await user.get(`/feed/${entry.id}/comments`),
      await user.send('PUT', `/userfeed/${entry.id}`, { is_starred: true }),
      await user.send('POST', `/userfeed/${entry.id}/process`, { stages: [] }),
    ])
      expect(answer.status).toBe(404);
    const { cursor } = await user.ok('GET', '/changes');

    feed.status = 200;
    feed.publish(posts(3, 4), 'Members only');
    await refresh(user);
    expect(await titles(user)).toEqual(['Post 3', 'Post 4']);
    expect(await user.ok('GET', `/changes?cursor=${cursor}`)).toMatchObject({
      sources: [{ id, name: 'Members only' }],
      entries: [{ title: 'Post 3' }, { title: 'Post 4' }],
    });
    expect((await user.get(`${source}/history`)).text).toContain('Post 4');
    expect((await user.get(`${source}/history`)).text).not.toMatch(/Post [12]/);
  });

  it('is polled for an importer within the cooldown, and a 304 is a success', async () => {
    const feed = Object.assign(publisher.feed(posts(1, 2)), { headers: { etag: '"1"' } });
    await subscriber(feed);
    expect(await firstTitles(await importer(feed))).toBe('Post 1,Post 2');
    expect(feed.requests.map((headers) => headers['if-none-match'])).toEqual([undefined, '"1"']);
  });

  it('refuses a subscriber whose own fetch fails, within the cooldown of a success too', async () => {
    const feed = publisher.feed(posts(1, 1));
    await subscriber(feed);
    feed.status = 403;
    await expect(subscriber(feed)).rejects.toThrow(/422.*403/);
  });

  it.each([
    [410, {}],
    [429, { 'retry-after': '30' }],
  ])("gives the Reader API's importer nothing after a %i, until it is back", async (status, headers) => {
    const host = await new Publisher().start();
    const [feed, user] = [host.feed(posts(1, 1)), await feedlog.user()];
    const first = await subscriber(feed);
    Object.assign(feed, { status, headers });
    await refresh(first);
    const app = await readerApp(feedlog, user);
    await app.post('subscription/import', opml([outline(feed.url)]), { 'content-type': 'text/xml' });
    expect(await sourceOf(user)).toMatchObject({ name: feed.url, unread: 0 });
    Object.assign(feed, { status: 200, headers: {} });
    await refresh(user);
    expect(await titles(user)).toEqual(['Post 1']);
    host.stop();
  });
});

describe('an address that redirected for two polls', () => {
  async function moved(targetPosts: ReturnType<typeof posts>, targetTitle: string) {
    const [old, target] = [publisher.feed(posts(1, 2), 'Ours'), elsewhere.feed(targetPosts, targetTitle)];
    const user = await subscriber(old);
    Object.assign(old, { status: 301, headers: { location: target.url } });
    await refresh(user);
    await refresh(user);
    expect((await sourceOf(user)).url).toBe(target.url);
    return { old, target, user };
  }

  it.each([
    ['types', subscriber],
    ['imports', importer],
  ])('takes its feed back from another site when someone %s it', async (_, subscribe) => {
    const { old, user } = await moved(posts(50, 50), 'Theirs');
    old.status = 200;
    expect(await firstTitles(await subscribe(old))).toBe('Post 1,Post 2');
    expect(await sourceOf(user)).toMatchObject({ url: old.url, name: 'Ours' });
  });

  it('takes its feed back by itself within a day, also when all its entries are new and the other site is gone', async () => {
    const { old, target, user } = await moved(posts(50, 50), 'Theirs');
    target.status = 410;
    await refresh(user);
    old.status = 200;
    old.publish(posts(7, 7), 'Ours');
    clock.advance(DAY);
    await until(async () => (await titles(user)).includes('Post 7'), 10_000);
    await until(async () => (await sourceOf(user)).error === null);
    expect(await sourceOf(user)).toMatchObject({ url: old.url, name: 'Ours' });
  });

  it.each([
    ['types', subscriber],
    ['imports', importer],
  ])('shares the moved feed with whoever %s it, for as long as it redirects', async (_, subscribe) => {
    const { old, user } = await moved(posts(1, 3), 'Ours');
    const later = await subscribe(old);
    await firstTitles(later);
    const ids = async (reader: User) => (await reader.list('/userfeeds')).map(({ id }) => id);
    expect(await ids(later)).toEqual(await ids(user));
  });

  it.each([
    ['types it after a new owner took it', subscriber, posts(90, 90), 'Post 90'],
    ['imports it after a new owner took it', importer, posts(90, 90), 'Post 90'],
    ['types it once it serves an old copy', subscriber, posts(1, 2), 'Post 1,Post 2'],
  ])('gives a new feed to whoever %s, and leaves those who followed the move', async (_, subscribe, items, shown) => {
    const { old, target, user } = await moved(posts(1, 3), 'Ours');
    old.status = 200;
    old.publish(items, 'Ours');
    const later = await subscribe(old);
    expect(await firstTitles(later)).toBe(shown);
    expect(await later.list('/source')).toMatchObject([{ url: old.url }]);
    await refresh(user);
    expect([(await sourceOf(user)).url, await titles(user)]).toEqual([target.url, ['Post 1', 'Post 2', 'Post 3']]);
  });

  it('gives away neither the entries nor the new address once it refuses', async () => {
    const { old } = await moved(posts(1, 3), 'Ours');
    old.status = 403;
    await expect(subscriber(old)).rejects.toThrow(/422.*403/);
    const user = await importer(old);
    expect((await sourceOf(user)).url).toBe(old.url);
    await until(async () => (await sourceOf(user)).error?.includes('403'), 10_000);
    expect(await titles(user)).toEqual([]);
  });
});
