import { Clock } from '../support/faults/clock.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { opml, outline, type Page, posts, Publisher, rss } from '../support/publisher.js';
import { sagasCaughtUp } from '../support/sagas.js';
import { until } from '../support/until.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const clock = new Clock();
const feedlog = Feedlog.forTests({ ...clock.settings, REFRESH_COOLDOWN_SECONDS: '60' });
const publisher = Publisher.forTests();

async function subscribe(feed: Page, given?: User) {
  const user = given ?? (await feedlog.user());
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const source = () => user.ok('GET', `/source/${id}`);
  return {
    user,
    id,
    source,
    /** Refreshes once the cooldown is over. */
    refresh() {
      clock.advance(MINUTE);
      return user.ok('POST', `/source/${id}/refresh`);
    },
    /** How long after the latest poll the next is due, in hours. */
    async wait() {
      const { lastFetchedAt, nextFetchAt } = await source();
      return (Date.parse(nextFetchAt) - Date.parse(lastFetchedAt)) / HOUR;
    },
  };
}

/** Moves the clock on, and waits for the end of a poll that fell due after any that the move made due. */
async function pass(ms: number) {
  const marker = publisher.feed(posts(1, 1));
  const { user, id, source } = await subscribe(marker);
  marker.publish(posts(1, 2));
  // A feed is polled until a saga has seen that its last subscriber left.
  await sagasCaughtUp(feedlog);
  clock.advance(ms);
  await user.ok('POST', '/refresh');
  await until(async () => (await source()).unread === 2);
  await user.ok('DELETE', `/source/${id}`);
}

it('polls by itself after an hour and no sooner, also across a restart [slow]', async () => {
  const feed = publisher.feed(posts(1, 2));
  const { source, wait } = await subscribe(feed);
  expect(await wait()).toBeGreaterThanOrEqual(1);
  expect(await wait()).toBeLessThan(1.11);
  feed.publish(posts(1, 3));
  await feedlog.restart();
  const { nextFetchAt } = await source();
  await pass(55 * MINUTE);
  expect(feed.requests).toHaveLength(1);
  clock.advance(12 * MINUTE);
  await until(async () => (await source()).unread === 3 && (await source()).nextFetchAt !== nextFetchAt);
  expect((await source()).lastFetchedAt >= nextFetchAt).toBe(true);
  expect(feed.requests).toHaveLength(2);
});

it('names itself, asks for compression, and sends no cookie or referrer', async () => {
  const feed = publisher.feed(posts(1, 1));
  feed.headers = { 'set-cookie': 'a=b' };
  await (await subscribe(feed)).refresh();
  expect(feed.requests[1]).toMatchObject({
    'user-agent': expect.stringMatching(/^Feedlog\//),
    'accept-encoding': expect.stringMatching(/gzip.*br/),
  });
  expect(Object.keys(feed.requests[1])).toEqual(expect.not.arrayContaining(['cookie', 'referer']));
});

it('sends validators back as they came, takes fresh ones from a 304, and drops them once a week', async () => {
  const feed = publisher.feed(posts(1, 1));
  feed.headers = { etag: 'W/"one"', 'last-modified': 'Wednesday, 01-Jan-20 00:00:00 GMT' };
  const { refresh } = await subscribe(feed);
  feed.handler = (_, response) => response.writeHead(304, { etag: 'two' }).end();
  expect(await refresh()).toEqual({ outcome: 'unchanged', discovered: 0 });
  await refresh();
  expect(feed.requests.map((headers) => [headers['if-none-match'], headers['if-modified-since']])).toEqual([
    [undefined, undefined],
    ['W/"one"', feed.headers['last-modified']],
    ['two', feed.headers['last-modified']],
  ]);
  feed.handler = undefined;
  clock.advance(7 * DAY);
  await until(() => feed.requests.length === 4);
  expect(feed.requests[3]).not.toHaveProperty('if-none-match');
});

it('invents no validator, and writes nothing for a document that has not changed', async () => {
  const feed = publisher.feed(posts(1, 2));
  const { refresh, user, id } = await subscribe(feed);
  const history = await user.list(`/source/${id}/history`);
  expect((await refresh()).outcome).toBe('unchanged');
  feed.body += '<!-- generated just now -->';
  expect((await refresh()).outcome).toBe('unchanged');
  expect(feed.requests.some((headers) => headers['if-modified-since'] ?? headers['if-none-match'])).toBe(false);
  expect(await user.list(`/source/${id}/history`)).toEqual(history);
});

it('takes new entries from a copy with an older Date, but does not let it undo an edit', async () => {
  const feed = publisher.feed([{ guid: 'a', content: 'Second draft' }]);
  const { refresh, user } = await subscribe(feed);
  feed.headers = { date: new Date(Date.now() - HOUR).toUTCString() };
  feed.publish([{ guid: 'b' }, { guid: 'a', content: 'First draft' }]);
  expect(await refresh()).toEqual({ outcome: 'changed', discovered: 1 });
  expect((await user.list('/userfeeds')).at(-1).content).toContain('Second draft');
});

it('makes no request within the cooldown, and one for all subscribers', async () => {
  const users = [await feedlog.user(), await feedlog.user(), await feedlog.user()];
  // Subscribers share a fetch only while it is under way, so a round in which one came too late is repeated.
  const { feed, readers } = await until(async () => {
    const feed = publisher.feed(posts(1, 2));
    const readers = await Promise.all(users.map((user) => subscribe(feed, user)));
    return feed.requests.length === 1 ? { feed, readers } : undefined;
  });
  const refreshAll = () => Promise.all(readers.map(({ user, id }) => user.ok('POST', `/source/${id}/refresh`)));
  feed.publish(posts(1, 3));
  await refreshAll();
  expect(feed.requests).toHaveLength(1);
  clock.advance(MINUTE);
  expect((await refreshAll()).map(({ discovered }) => discovered).sort()).toEqual([0, 0, 1]);
  expect(feed.requests).toHaveLength(2);
  for (const { source } of readers) expect((await source()).unread).toBe(3);
});

it('waits out max-age, after a 304 too, and ttl, up to a day', async () => {
  const feed = publisher.page(rss(posts(1, 1)).replace('<channel>', '<channel><ttl>180</ttl>'));
  feed.headers = { etag: '"x"' };
  const { refresh, wait } = await subscribe(feed);
  expect(Math.floor(await wait())).toBe(3);
  feed.headers['cache-control'] = 'max-age=18000';
  await refresh();
  expect(Math.floor(await wait())).toBe(5);
  feed.headers['cache-control'] = 'max-age=31536000';
  await refresh();
  expect(Math.round(await wait())).toBe(24);
});

it('shows why and since when a feed fails, backs off, and recovers', async () => {
  const feed = publisher.feed(posts(1, 1));
  const { refresh, source, wait } = await subscribe(feed);
  feed.status = 500;
  expect((await refresh()).outcome).toBe('failed');
  const { failingSince } = await source();
  feed.status = 200;
  feed.body = rss(posts(1, 5)).slice(0, -200);
  await refresh();
  await refresh();
  expect(await source()).toMatchObject({ error: expect.stringMatching(/cut off/), failingSince, unread: 1 });
  expect(Math.floor(await wait())).toBe(4);
  feed.publish(posts(1, 2));
  await refresh();
  expect(await source()).toMatchObject({ error: null, failingSince: null, unread: 2 });
});

it.each([
  [429, 'the whole host', 0],
  [503, 'only the feed', 1],
])('obeys the Retry-After of a %i for %s', async (status, _, siblingRequests) => {
  const host = await new Publisher().start();
  const [feed, sibling] = [host.feed(posts(1, 1)), host.feed(posts(1, 1))];
  const [first, second] = [await subscribe(feed), await subscribe(sibling)];
  Object.assign(feed, { status, headers: { 'retry-after': '1800' } });
  await first.refresh();
  await second.refresh();
  expect((await first.refresh()).outcome).toBe('failed');
  expect([feed.requests.length, sibling.requests.length]).toEqual([2, 1 + siblingRequests]);
  feed.status = 200;
  clock.advance(30 * MINUTE);
  expect((await first.refresh()).outcome).toBe('unchanged');
  host.stop();
});

it('pauses the host that answers 429 after a redirect, and not the one that redirected', async () => {
  const host = await new Publisher().start();
  const [feed, sibling, target] = [publisher.feed(posts(1, 1)), publisher.feed(posts(1, 1)), host.feed(posts(1, 1))];
  const [first, second] = [await subscribe(feed), await subscribe(sibling)];
  Object.assign(feed, { status: 302, headers: { location: target.url } });
  Object.assign(target, { status: 429, headers: { 'retry-after': '1800' } });
  await first.refresh();
  expect([(await first.refresh()).outcome, (await second.refresh()).outcome]).toEqual(['failed', 'unchanged']);
  expect(target.requests).toHaveLength(1);
  host.stop();
});

it("takes a new feed from a host whose only known feed is in a 503's pause", async () => {
  const host = await new Publisher().start();
  const feed = host.feed(posts(1, 1));
  const { refresh, user } = await subscribe(feed);
  Object.assign(feed, { status: 503, headers: { 'retry-after': '1800' } });
  await refresh();
  const answer = await user.send('POST', '/source', { url: host.feed(posts(1, 1)).url });
  host.stop();
  expect(answer.status).toBe(201);
});

it("keeps new subscriptions away from a host in a 429's pause, also when it has no feed yet", async () => {
  const [host, user] = [await new Publisher().start(), await feedlog.user()];
  const [feed, imported] = [host.feed(posts(1, 1)), host.feed(posts(1, 1))];
  Object.assign(feed, { status: 429, headers: { 'retry-after': '1800' } });
  await user.send('POST', '/source', { url: feed.url });
  await user.ok('POST', '/opml', opml([outline(imported.url)]));
  await until(async () => (await user.list('/source'))[0].nextFetchAt);
  expect((await user.send('POST', '/source', { url: feed.url })).status).toBe(422);
  expect([feed.requests.length, imported.requests.length]).toEqual([1, 0]);
  clock.advance(30 * MINUTE);
  await until(() => imported.requests.length > 0);
  host.stop();
});

it('saves a permanent redirect when it repeats, and never a temporary one', async () => {
  const [feed, target] = [publisher.feed(posts(1, 1)), publisher.feed(posts(1, 2))];
  const { refresh, source } = await subscribe(feed);
  Object.assign(feed, { status: 302, headers: { location: new URL(target.url).pathname } });
  await refresh();
  await refresh();
  feed.status = 301;
  await refresh();
  expect(await source()).toMatchObject({ url: feed.url, unread: 2 });
  await refresh();
  await refresh();
  expect(await source()).toMatchObject({ url: target.url, unread: 2 });
  expect(feed.requests).toHaveLength(5);

  // The old address still leads to the feed when the new one sends its readers on.
  Object.assign(target, { status: 302, headers: { location: publisher.feed(posts(1, 3)).url } });
  await refresh();
  expect(await (await subscribe(feed)).source()).toMatchObject({ url: target.url, unread: 3 });
});

it('ends polling on a 410, and with the last subscriber', async () => {
  const [gone, left] = [publisher.feed(posts(1, 1)), publisher.feed(posts(1, 1))];
  const { refresh, source, user } = await subscribe(gone);
  await user.ok('DELETE', `/source/${(await subscribe(left, user)).id}`);
  gone.status = 410;
  await refresh();
  expect(await source()).toMatchObject({ error: expect.stringContaining('410'), nextFetchAt: null });
  await pass(2 * DAY);
  expect([gone.requests.length, left.requests.length]).toEqual([2, 1]);
});

it('does not let a host that hangs starve the others, or open many connections to it', async () => {
  const slow = await new Publisher().start();
  const hanging = Array.from({ length: 100 }, () => Object.assign(slow.page(''), { handler: () => undefined }));
  const user = await feedlog.user();
  await user.ok('POST', '/opml', opml([...hanging, publisher.feed(posts(1, 2))].map(({ url }) => outline(url))));
  await until(async () => (await user.ok('GET', '/unread')).total === 2, 10_000);
  expect(hanging.flatMap(({ requests }) => requests).length).toBeLessThanOrEqual(6);
  slow.stop();
});

it('polls a failing private feed as soon as it has a new password, within the cooldown too', async () => {
  const [user, feed] = [await feedlog.user(), publisher.page('')];
  feed.handler = ({ headers }, response) =>
    headers.authorization === `Basic ${btoa('member:new')}`
      ? response.end(rss(posts(1, 2)))
      : response.writeHead(401).end();
  await user.ok('POST', '/opml', opml([outline(feed.url.replace('//', '//member:old@'))]));
  const { id } = await until(async () => (await user.list('/source')).find(({ error }) => error));
  await user.ok('PUT', `/source/${id}`, { username: 'member', password: 'new' });
  await until(async () => !(await user.ok('GET', `/source/${id}`)).error);
  expect(await user.list('/userfeeds')).toHaveLength(2);
});
