import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { readerApp } from '../support/clients/reader-app.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { type Item, posts, Publisher, rss } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();
const otherSite = Publisher.forTests();

/** A new user's source, and an offline copy that `titles` compares with the ordinary lists each time. */
async function subscriber(url: string, options = {}, existing?: User) {
  const user = existing ?? (await feedlog.user());
  const source = await user.ok('POST', '/source', { url, ...options });
  const client = new OfflineClient(user);
  const path = `/source/${source.id}`;
  const entries = (query = '') => user.list(`/feed/${source.id}${query}`);
  return {
    user,
    source,
    path,
    entries,
    change: (changes: object) => user.ok('PUT', path, changes),
    refresh: () => user.ok('POST', `${path}/refresh`),
    async titles(query = '') {
      expect(await client.catchUp()).toEqual(await readAfresh(user));
      return (await entries(query)).map(({ title }) => title.replace('Post ', '')).join();
    },
  };
}

const minutesToNextPoll = ({ lastFetchedAt, nextFetchAt }: Record<string, string>) =>
  (Date.parse(nextFetchAt!) - Date.parse(lastFetchedAt!)) / 60_000;

describe('pausing', () => {
  it('hides what another subscriber brings in, and then resumes with what the feed still lists', async () => {
    const feed = publisher.feed(posts(1, 2));
    const [mine, theirs] = [await subscriber(feed.url), await subscriber(feed.url)];
    await mine.user.ok('PUT', `/userfeed/${(await mine.entries())[0].id}`, { is_read: true });
    expect(await mine.change({ paused: true })).toMatchObject({ paused: true, nextFetchAt: null, unread: 1 });
    for (const items of [posts(1, 3), posts(4, 5)]) {
      feed.publish(items);
      await theirs.refresh();
    }
    expect(await theirs.titles()).toBe('5,4,3,2,1');
    expect(await mine.titles()).toBe('2,1');
    expect(await mine.user.list('/userfeeds?q=post')).toHaveLength(2);
    expect((await mine.user.send('POST', `${mine.path}/refresh`)).body.detail).toContain('paused');

    expect(await mine.change({ paused: false })).toMatchObject({ paused: false, unread: 3 });
    expect(await mine.titles()).toBe('5,4,2,1');
    expect(await mine.titles('?is_read=true')).toBe('2');
  });

  it('leaves the entries from before a resume as old as they were', async () => {
    const story = { guid: 'story', title: 'Story', link: 'https://example.com/story' };
    const feed = publisher.feed([story]);
    const mine = await subscriber(feed.url);
    const copy = await subscriber(publisher.feed([story]).url, {}, mine.user);
    const app = await readerApp(feedlog, mine.user);
    const arrivals = async () =>
      (await app.get('stream/items/ids?output=json&n=10&s=user/-/state/com.google/reading-list')).body.itemRefs;
    const [before, [original], { asOf }] = [
      await arrivals(),
      await mine.entries(),
      await mine.user.ok('GET', '/userfeeds'),
    ];
    await mine.change({ paused: true });
    feed.publish([...posts(1, 1), story]);
    await subscriber(feed.url);
    const { cursor } = await mine.user.ok('GET', '/changes');
    await mine.change({ paused: false });

    expect((await arrivals()).slice(1)).toEqual(before);
    for (const query of ['', `?at=${new Date().toISOString()}`])
      expect(await copy.entries(query)).toMatchObject([{ duplicateOf: original.id }]);
    expect(
      (await mine.user.ok('GET', `/changes?cursor=${cursor}`)).entries.filter(
        ({ source }) => source === mine.source.id,
      ),
    ).toMatchObject([{ title: 'Post 1' }]);
    await mine.user.ok('POST', '/userfeeds/read', { asOf });
    expect(await mine.titles('?is_read=false')).toBe('1');
  });

  it('ends the polling of a feed that nobody else wants, until it is resumed', async () => {
    const [feed, other] = [publisher.feed(posts(1, 1)), publisher.feed(posts(1, 1))];
    const mine = await subscriber(feed.url, { paused: true });
    expect(mine.source).toMatchObject({ paused: true, unread: 1 });
    await subscriber(other.url, {}, mine.user);
    feed.publish(posts(1, 2));
    await until(async () => (await mine.user.ok('POST', '/refresh'), other.requests.length > 2));
    expect(feed.requests).toHaveLength(1);
    await mine.change({ paused: false });
    await until(async () => (await mine.entries()).length === 2);
  });
});

describe('pollMinutes', () => {
  it("sets the subscriber's own next poll, and yields to the publisher", async () => {
    const feed = publisher.feed(posts(1, 1));
    const [mine, theirs] = [await subscriber(feed.url, { pollMinutes: 600 }), await subscriber(feed.url)];
    const planned = async ({ user, path }: typeof mine) => minutesToNextPoll(await user.ok('GET', path));
    expect(await planned(mine)).toBe(600);
    expect(minutesToNextPoll(await mine.change({ pollMinutes: 15 }))).toBe(15);
    expect(await planned(theirs)).toBeGreaterThanOrEqual(60);
    expect(await planned(theirs)).toBeLessThanOrEqual(67);
    feed.headers['cache-control'] = 'max-age=7200';
    await mine.refresh();
    expect(await planned(mine)).toBeGreaterThanOrEqual(120);
  });

  it.each([
    [{ pollMinutes: 14 }, 'pollMinutes: must be at least 15'],
    [{ userAgent: 'One\r\nX-Two: 2' }, 'userAgent: must be printable ASCII'],
    [{ cookie: 'a=é' }, 'cookie: must be printable ASCII'],
  ])('and the other controls refuse %j', async (controls, detail) => {
    const answer = await (await feedlog.user()).send('POST', '/source', { url: publisher.origin, ...controls });
    expect(answer.body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
  });
});

describe('userAgent and cookie', () => {
  /** Its second post is only for those who send the cookie or the agent. */
  function membersFeed() {
    const feed = publisher.page('');
    feed.handler = ({ headers }, response) =>
      response.end(rss(posts(1, headers.cookie === 'pass=opensesame' || headers['user-agent'] === 'Mine/1' ? 2 : 1)));
    return feed;
  }

  it.each([{ userAgent: 'Mine/1' }, { cookie: 'pass=opensesame' }])(
    '%j changes the feed for its sender alone',
    async (sent) => {
      const feed = membersFeed();
      const [mine, theirs] = [await subscriber(feed.url), await subscriber(feed.url)];
      const [first] = await mine.entries();
      await mine.user.ok('PUT', `/userfeed/${first.id}`, { is_read: true });
      expect(await mine.change(sent)).toMatchObject({
        id: mine.source.id,
        userAgent: sent.userAgent ?? null,
        unread: 1,
      });
      await theirs.refresh();
      expect([await mine.titles(), await theirs.titles()]).toEqual(['2,1', '1']);

      await mine.change({ userAgent: null, cookie: null });
      await mine.refresh();
      expect(feed.requests.at(-1)).toMatchObject({ 'user-agent': expect.stringMatching(/^Feedlog/) });
      expect(feed.requests.at(-1)).not.toHaveProperty('cookie');
      expect(await mine.titles()).toBe('2,1');
      expect(await mine.titles('?is_read=true')).toBe('1');
    },
  );

  it('removes a login that is sent as null, and keeps one that is sent empty', async () => {
    const feed = membersFeed();
    const mine = await subscriber(feed.url, { username: 'me', password: 'opensesame' });
    for (const [value, isSent] of [
      ['', true],
      [null, false],
    ]) {
      await mine.change({ username: value, password: value });
      await mine.refresh();
      expect('authorization' in feed.requests.at(-1)).toBe(isSent);
    }
  });

  it('keeps the cookie when the source is sent back, and out of every answer', async () => {
    const feed = membersFeed();
    const mine = await subscriber(feed.url, { cookie: 'old=opensesame', userAgent: 'Other/1' });
    await mine.change({ cookie: 'pass=opensesame' });
    await mine.change({ ...mine.source, name: 'Renamed' });
    await mine.refresh();
    expect(feed.requests.at(-1)).toMatchObject({ cookie: 'pass=opensesame', 'user-agent': 'Other/1' });
    expect(await mine.titles()).toBe('2,1');
    const answers = await Promise.all([
      ...[mine.path, `${mine.path}/history`, '/changes', '/opml', '/user/export'].map((path) => mine.user.get(path)),
      feedlog.operator.get(
        '/admin/events?type=FeedRegistered,FeedCredentialsChanged,SourceAdded,SourceChanged&limit=1000',
      ),
    ]);
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 200));
    expect(answers.map(({ text }) => text).join() + feedlog.output).not.toContain('opensesame');
  });

  it('sends the cookie to no other origin: after a redirect, from a page, or at a new address', async () => {
    const [redirected, linked, moved] = [1, 2, 3].map(() => otherSite.feed(posts(1, 1)));
    const redirect = Object.assign(publisher.page(''), { status: 302, headers: { location: redirected!.url } });
    const page = publisher.page(`<html><link rel="alternate" type="application/rss+xml" href="${linked!.url}">`);
    const sent = { cookie: 'pass=opensesame', userAgent: 'Mine/1' };
    await subscriber(page.url, sent);
    await (await subscriber(redirect.url, sent)).change({ url: moved!.url });
    expect(redirect.requests).toMatchObject([{ cookie: sent.cookie }]);
    for (const feed of [redirected!, linked!, moved!])
      expect(feed.requests.map((headers) => [headers.cookie, headers['user-agent']])).toEqual([[undefined, 'Mine/1']]);
  });

  it('adds the cookies that a redirect sets to its own', async () => {
    const feed = publisher.feed(posts(1, 1));
    const gate = Object.assign(publisher.page(''), {
      status: 302,
      headers: { location: feed.url, 'set-cookie': 'b=new' },
    });
    await subscriber(gate.url, { cookie: 'a=1; b=old' });
    expect(feed.requests).toMatchObject([{ cookie: 'a=1; b=new' }]);
  });
});

describe('a new address', () => {
  const withNewGuids = (items: Item[]) => items.map((item) => ({ ...item, guid: `new-${item.guid}` }));

  it.each([
    ['the same guids', (items: Item[]) => items],
    ['new guids and links', withNewGuids],
  ])('with %s keeps every entry with its id, flags, labels and comments, and shows none twice', async (_, rewrite) => {
    const [old, moved] = [publisher.feed(posts(1, 3)), otherSite.feed(rewrite(posts(2, 4)))];
    const [mine, theirs] = [await subscriber(old.url), await subscriber(old.url)];
    const { user, source } = mine;
    const [third, second] = await mine.entries();
    await user.ok('PUT', `/userfeed/${third.id}`, { is_starred: true, labels: ['Later'] });
    await user.ok('PUT', `/userfeed/${second.id}`, { is_read: true });
    await user.ok('POST', '/comment', { feed: second.id, message: 'Noted' });
    const before = await mine.entries();
    await mine.titles();

    expect(await mine.change({ url: moved.url })).toMatchObject({ id: source.id, url: moved.url, unread: 3 });
    expect((await mine.entries()).slice(1)).toEqual(before);
    expect(await user.list(`/feed/${second.id}`)).toMatchObject([{ message: 'Noted' }]);
    old.publish(posts(1, 9));
    moved.publish(rewrite(posts(2, 5)));
    await Promise.all([mine.refresh(), theirs.refresh()]);
    expect([await mine.titles(), await theirs.titles()]).toEqual(['5,4,3,2,1', '9,8,7,6,5,4,3,2,1']);
    expect(await user.list('/source')).toMatchObject([{ url: moved.url, unread: 4 }]);
    expect((await user.get('/opml')).text).not.toContain(old.url);

    const { id: category } = await user.ok('POST', '/category', { name: 'Moved' });
    await mine.change({ category });
    expect(await user.ok('GET', '/unread')).toEqual({
      total: 4,
      sources: { [source.id]: 4 },
      categories: { [category]: 4 },
    });
    await mine.change({ url: old.url });
    expect(await mine.titles()).toBe('9,8,7,6,5,4,3,2,1');
    expect(await user.ok('POST', '/userfeeds/read', { source: source.id })).toMatchObject({ marked: 8 });

    const client = new OfflineClient(user);
    await client.catchUp();
    await user.ok('DELETE', mine.path);
    expect(await client.catchUp()).toEqual(await readAfresh(user));
    expect(await user.list('/userfeeds?is_starred=true')).toMatchObject([{ id: third.id, source: null }]);
    expect(await user.list('/userfeeds')).toEqual([]);
  });

  it("changes nothing if it has no feed, or is another source's", async () => {
    const [feed, other] = [publisher.feed(posts(1, 1)), publisher.feed(posts(2, 2))];
    const mine = await subscriber(feed.url);
    await subscriber(other.url, {}, mine.user);
    const page = publisher.page(`<html><link rel="alternate" type="application/rss+xml" href="${other.url}">`);
    const statuses = [];
    for (const url of ['mailto:me', `${feed.url}.gone`, other.url, page.url])
      statuses.push((await mine.user.send('PUT', mine.path, { url, name: 'Renamed' })).status);
    expect(statuses).toEqual([400, 422, 409, 409]);
    expect(await mine.user.ok('GET', mine.path)).toMatchObject({ url: feed.url, name: 'A feed' });
  });

  it('lets a new source at the old address take over the entries from there', async () => {
    const [old, moved] = [publisher.feed(posts(1, 2)), publisher.feed(posts(7, 7))];
    const mine = await subscriber(old.url);
    await mine.user.ok('POST', '/userfeeds/read', {});
    await mine.change({ url: moved.url });
    await mine.titles();
    old.publish(posts(2, 3));
    const again = await subscriber(old.url, {}, mine.user);
    expect([await mine.titles(), await again.titles(), await again.titles('?is_read=true')]).toEqual([
      '7',
      '3,2,1',
      '2,1',
    ]);
  });
});

it('exports the controls but for the cookie, keeps them through a rebuild, and erases them with the account', async () => {
  const [old, moved] = [publisher.feed(posts(1, 2)), publisher.feed(posts(2, 3))];
  const mine = await subscriber(old.url, { cookie: 'old=erasable', userAgent: 'Erasable/1' });
  await mine.change({ url: moved.url, cookie: 'new=erasable' });
  const controls = { url: moved.url, paused: true, pollMinutes: 90, userAgent: 'Erasable/1' };
  const before = await mine.change({ paused: true, pollMinutes: 90 });
  expect((await mine.user.ok('GET', '/user/export')).sources).toMatchObject([controls]);

  expect(await feedlog.command('projections', 'rebuild', 'subscriptions', 'feeds')).toMatchObject({ code: 0 });
  expect(await mine.user.ok('GET', mine.path)).toEqual(before);
  expect([await mine.titles(), old.requests.length, moved.requests.length]).toEqual(['3,2,1', 1, 1]);

  const isInLog = async () => /=erasable|Erasable\/1/.test(await feedlog.logText());
  expect(await isInLog()).toBe(true);
  await mine.user.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !(await isInLog()));
});

it('leaves read models that a replay of the log gives again', async () => {
  const { stdout, code } = await feedlog.command('projections', 'verify', 'subscriptions');
  expect({ stdout, code }).toMatchObject({ code: 0 });
});
