import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listen } from '../support/clients/change-listener.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { Hub, reachableByHubs } from '../support/hub.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { sagasCaughtUp } from '../support/sagas.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests(await reachableByHubs());
const publisher = Publisher.forTests();

async function subscriber(url: string, options = {}) {
  const user = await feedlog.user();
  const { id } = await user.ok('POST', '/source', { url, ...options });
  const path = `/source/${id}`;
  return {
    user,
    path,
    refresh: () => user.ok('POST', `${path}/refresh`),
    titles: async () => (await user.list('/userfeeds')).map(({ title }) => title.replace('Post ', '')).join(),
    async hoursToNextPoll() {
      const { lastFetchedAt, nextFetchAt } = await user.ok('GET', path);
      return Math.floor((Date.parse(nextFetchAt) - Date.parse(lastFetchedAt)) / 3_600_000);
    },
  };
}

/** A user's source, and the request that its feed's hub has had for it. */
async function requested(path?: string) {
  const hub = new Hub(publisher);
  const feed = hub.feed(posts(1, 2), path);
  feed.headers.link = feed.headers.link!.replace(/\?[^>]*/, '');
  return { hub, feed, ...(await subscriber(feed.url)), request: await hub.next() };
}

async function subscribed(path?: string) {
  const all = await requested(path);
  expect(await all.request.verify()).toBe('echoed');
  return all;
}

it('stores pushed entries and edits without a poll, withdraws none, and tells listeners', async () => {
  const { feed, user, request, titles } = await subscribed();
  expect(request).toMatchObject({ mode: 'subscribe', topic: feed.url });
  const listener = await listen(user);
  await listener.hears(async () => expect(await request.deliver(rss(posts(3, 3)))).toBe(202));
  for (const [index, algorithm] of ['sha1', 'sha384', 'sha512'].entries()) {
    const body = rss(posts(3, 4 + index));
    await request.deliver(body, request.signature(body, algorithm));
  }
  await request.deliver(rss([{ ...posts(1, 1)[0]!, title: 'Corrected' }]));
  expect(await titles()).toBe('6,5,4,3,2,Corrected');
  expect(feed.requests).toHaveLength(1);
  listener.close();

  feed.publish([...posts(2, 6), { ...posts(1, 1)[0]!, title: 'Corrected' }]);
  expect(await (await subscriber(feed.url)).titles()).toBe('6,5,4,3,2,Corrected');
});

it("takes a pushed feed's new title at its next poll", async () => {
  const { feed, user, path, request, refresh } = await subscribed();
  await request.deliver(rss(posts(3, 3), 'Renamed'));
  feed.publish(posts(1, 3), 'Renamed');
  await refresh();
  expect(await user.ok('GET', path)).toMatchObject({ name: 'Renamed', unread: 3 });
});

it('echoes a challenge only for its own pending request', async () => {
  const { request } = await requested();
  const wrong = [{ 'hub.topic': `${request.topic}/other` }, { 'hub.mode': 'unsubscribe' }, { 'hub.challenge': '' }];
  expect(await Promise.all(wrong.map((fields) => request.verify(fields as never)))).toEqual([404, 404, 400]);
  const { callback } = request;
  request.callback = callback.slice(0, -1) + (callback.endsWith('A') ? 'B' : 'A');
  expect([await request.verify(), await request.deliver(rss(posts(3, 3)))]).toEqual([404, 404]);
  request.callback = callback;
  expect([await request.verify({ 'hub.verify_token': '' }), await request.verify()]).toEqual(['echoed', 404]);
});

it("acknowledges and ignores a delivery with no signature, a wrong one or another subscription's", async () => {
  const [{ request, titles, feed }, other] = [await subscribed(), await subscribed()];
  const body = rss(posts(3, 3));
  const forged = [
    null,
    'sha256=00',
    request.signature('else'),
    request.signature(body, 'md5'),
    other.request.signature(body),
  ];
  expect(await Promise.all(forged.map((signature) => request.deliver(body, signature)))).toEqual(forged.map(() => 202));
  expect([await titles(), feed.requests.length]).toEqual(['2,1', 1]);
  expect((await feedlog.operator.get('/metrics')).text).toContain('websub_deliveries_total{outcome="ignored"} 5');
});

it("follows a feed's redirect to its own topic and a hub's 307 and 308, and can be verified before the hub answers", async () => {
  const redirect = (status: number, location: string) =>
    Object.assign(publisher.page(''), { status, headers: { location } }).url;
  const hub = new Hub(publisher);
  let outcome;
  hub.beforeAnswer = async (request) => (outcome = await request.verify());
  const topic = `${publisher.origin}/canonical`;
  const links = `<atom:link rel="hub" href="${redirect(307, redirect(308, hub.url))}"/><atom:link rel="self" href="${topic}"/>`;
  const feed = publisher.page(rss(posts(1, 1)).replace('<item>', `${links}<item>`), '/canonical');
  const { titles } = await subscriber(redirect(302, feed.url));
  const request = await hub.next();
  expect([request.topic, outcome]).toEqual([topic, 'echoed']);
  await request.deliver(rss(posts(2, 2)));
  expect(await titles()).toBe('2,1');
});

it('polls less while the hub delivers, and as usual once it misses an entry or denies the subscription', async () => {
  const { feed, request, refresh, hoursToNextPoll } = await requested();
  const hoursAfter = async (act: () => Promise<unknown>) => (await act(), hoursToNextPoll());
  expect(await hoursToNextPoll()).toBe(1);
  expect(await hoursAfter(() => request.verify())).toBe(6);
  feed.publish(posts(1, 3));
  expect(await hoursAfter(refresh)).toBe(1);
  expect(await hoursAfter(() => request.deliver(rss(posts(4, 4))))).toBe(6);
  expect(await hoursAfter(() => request.verify({ 'hub.mode': 'denied' }))).toBe(1);
});

it('renews with the same callback before the lease ends', async () => {
  const { hub, request } = await requested();
  await request.verify({ 'hub.lease_seconds': '1' });
  const renewal = await hub.next();
  expect(renewal.fields).toEqual(request.fields);
  expect(await renewal.verify()).toBe('echoed');
});

it.each([
  ['that holds no feed', undefined, ''],
  ["for a topic that lacks the feed's query", '/filtered?tag=cats', rss(posts(9, 9))],
])('answers a delivery %s with a poll', async (_, path, body) => {
  const { feed, request, titles } = await subscribed(path);
  feed.publish(posts(1, 3));
  expect(await request.deliver(body)).toBe(202);
  await until(async () => (await titles()) !== '2,1');
  expect(await titles()).toBe('3,2,1');
});

it('moves to the hub that a feed names next, and unsubscribes when the last user pauses or leaves', async () => {
  const { hub, feed, request, refresh, user, path } = await subscribed();
  const other = await subscriber(feed.url);
  // A saga asks for the feed's known hub for each new subscriber, which could undo the move.
  await sagasCaughtUp(feedlog);
  const next = new Hub(publisher);
  feed.headers.link = feed.headers.link!.replace(hub.url, next.url);
  await refresh();
  const [leaving, joining] = [await hub.next(), await next.next()];
  expect(leaving).toMatchObject({ mode: 'unsubscribe', callback: request.callback });
  expect([await leaving.verify(), await joining.verify()]).toEqual(['echoed', 'echoed']);
  expect(await request.deliver(rss(posts(3, 3)))).toBe(410);

  await other.user.ok('DELETE', other.path);
  expect(await joining.deliver(rss(posts(3, 3)))).toBe(202);
  await user.ok('PUT', path, { paused: true });
  expect(await next.next()).toMatchObject({ mode: 'unsubscribe' });
  await user.ok('PUT', path, { paused: false });
  expect(await (await next.next()).verify({ 'hub.mode': 'subscribe' })).toBe('echoed');
});

it('tells no hub of a private feed or a watched page', async () => {
  const hub = new Hub(publisher);
  for (const options of [{ username: 'me', password: 'mine' }, { cookie: 'a=1' }, { userAgent: 'Mine/1' }])
    await subscriber(hub.feed(posts(1, 1)).url, options);
  const page = Object.assign(hub.feed([]), { body: '<html><body><a href="/news">Some news</a></body></html>' });
  await subscriber(page.url, { kind: 'links', selector: 'a' });
  await subscriber(hub.feed(posts(1, 1), '/members?token=mine').url);
  const watched = hub.feed(posts(1, 1));
  Object.assign(watched, { body: '<p>A page.</p>' }).headers['content-type'] = 'text/html';
  await subscriber(watched.url, { kind: 'page' });
  // Requests to one hub are made in the order in which their feeds were added.
  const { url } = hub.feed(posts(1, 1));
  await subscriber(url);
  expect((await hub.next()).topic).toBe(url);
});

it("ends a subscription with its only user's account", async () => {
  const { user, request } = await subscribed();
  await user.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => (await request.deliver(rss(posts(3, 3)))) === 410);
  await until(async () => (await request.verify({ 'hub.mode': 'denied' })) === 404);
});

it('asks no hub or publisher again in a rebuild', async () => {
  const { hub, feed, request, titles } = await subscribed();
  await request.deliver(rss(posts(3, 3)));
  expect(await feedlog.command('projections', 'rebuild')).toMatchObject({ code: 0 });
  await request.deliver(rss(posts(4, 4)));
  expect([await titles(), hub.requests, feed.requests.length]).toEqual(['4,3,2,1', [], 1]);
});

it('makes the same subscription again after the loss of MongoDB, and keeps its secret out of the logs [slow]', async () => {
  const { hub, request, titles } = await subscribed();
  await feedlog.stop();
  expect(feedlog.output + (await feedlog.logText())).not.toContain(request.fields['hub.secret']);
  rmSync(join(feedlog.dataDir, 'mongo'), { recursive: true });
  await feedlog.start();
  const again = await hub.next();
  expect(again.fields).toEqual(request.fields);
  await request.deliver(rss(posts(3, 3)));
  expect(await titles()).toBe('3,2,1');
});

const { TEST_HUB_URL } = process.env;

(TEST_HUB_URL ? it : it.skip)(
  'works with a real hub, if TEST_HUB_URL names one on loopback that takes hub.mode=publish',
  async () => {
    const feed = publisher.feed(posts(1, 1));
    feed.headers = {
      'content-type': 'application/rss+xml',
      link: `<${TEST_HUB_URL}>; rel="hub", <${feed.url}>; rel="self"`,
    };
    const { user, titles, hoursToNextPoll } = await subscriber(feed.url);
    await until(async () => (await hoursToNextPoll()) === 6);
    const listener = await listen(user);
    feed.publish(posts(2, 2));
    // Flask-WebSub copies the feed's headers into a delivery, where `Transfer-Encoding` would make it malformed.
    feed.headers['content-length'] = String(Buffer.byteLength(feed.body));
    // A hub stores a subscription only after it has been verified, so the first notice may come too soon.
    await until(async () => {
      const body = new URLSearchParams({ 'hub.mode': 'publish', 'hub.topic': feed.url, 'hub.url': feed.url });
      expect((await fetch(TEST_HUB_URL!, { method: 'POST', body })).ok).toBe(true);
      return listener.notices() > 0;
    });
    expect(await titles()).toBe('2,1');
    expect(feed.requests.filter((headers) => headers['user-agent']?.startsWith('Feedlog'))).toHaveLength(1);
  },
);
