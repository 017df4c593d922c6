import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { mongoText, withMongo } from '../support/mongo.js';
import { routesOf } from '../support/generators/openapi.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const DAY = 24 * 3600 * 1000;
const clock = new Clock();
const feedlog = Feedlog.forTests(clock.settings);
const publisher = Publisher.forTests();

async function keyOf(user: User, options = {}) {
  const { id, token } = await user.ok('POST', '/apikeys', { name: 'Script', ...options });
  return Object.assign(user.as(token), { id });
}

const clientLogin = (Email: string, Passwd?: string) =>
  feedlog.anonymous.send('POST', '/accounts/ClientLogin', { Email, Passwd });
const appOf = async (user: User, secret = PASSWORD) =>
  user.as(/Auth=(.+)/.exec((await clientLogin(user.username, secret)).text)![1]!);

async function daysAhead<Result>(days: number, work: () => Promise<Result>) {
  clock.advance(days * DAY);
  return work().finally(() => clock.advance(-days * DAY));
}

/** The routes that need a token, and that a key of this scope gets into. */
async function openTo(scope: string) {
  const key = await keyOf(await feedlog.user(), { scope });
  const open = [];
  for (const { name, method, path, callers } of await routesOf(feedlog.anonymous)) {
    if (!callers.includes('none') && (await key.send(method, path.replace(/{\w+}/g, '1'))).status !== 403)
      open.push(name);
  }
  return open;
}

it('lets a read key change nothing, and see no secret or export', async () => {
  const open = await openTo('read');
  const reads = [
    'GET /userfeeds',
    'GET /feed/{id}',
    'GET /scrape/{taskId}',
    'POST /reader/api/0/stream/items/contents',
  ];
  expect(open).toEqual(expect.arrayContaining(reads));
  expect(
    open.filter((name) => !/^GET |^POST .*\/(stream\/|preview)/.test(name) || /secret|user\/export|apikeys/.test(name)),
  ).toEqual([]);
  const readerGets = (await routesOf(feedlog.anonymous)).filter(({ name }) => name.startsWith('GET /reader/'));
  expect(open).toEqual(expect.arrayContaining(readerGets.map(({ name }) => name)));
});

it('lets a scrape key only scrape, map and crawl, and not replace the webhook secret', async () => {
  const all = (await routesOf(feedlog.anonymous)).map(({ name }) => name);
  const scraping = all.filter((name) => / \/(scrape|map|crawl|v2\/)/.test(name) && !/^POST .*secret/.test(name));
  expect(await openTo('scrape')).toEqual(scraping);
});

it("keeps a key's scope through ClientLogin", async () => {
  const user = await feedlog.user();
  const app = await appOf(user, (await keyOf(user, { scope: 'read' })).token);
  expect((await app.get('/reader/api/0/subscription/list')).status).toBe(200);
  expect((await app.send('POST', '/reader/api/0/edit-tag')).body.detail).toContain('scope is "read"');
  expect((await clientLogin(user.username, (await keyOf(user, { scope: 'scrape' })).token)).status).toBe(403);
});

it('lets only a login make or revoke keys', async () => {
  const user = await feedlog.user();
  const key = await keyOf(user);
  for (const client of [key, await appOf(user)]) {
    expect((await client.send('POST', '/apikeys', { name: 'Child' })).status).toBe(403);
    expect((await client.send('DELETE', `/apikeys/${key.id}`)).status).toBe(403);
  }
  expect(await user.list('/apikeys')).toHaveLength(1);
});

it('refuses a key after its expiry, and an expiry in the past', async () => {
  const user = await feedlog.user();
  const key = await keyOf(user, { expiresAt: new Date(clock.now() + DAY).toISOString() });
  expect((await daysAhead(10, () => key.get('/unread'))).status).toBe(401);
  expect((await key.get('/unread')).status).toBe(200);
  const past = await user.send('POST', '/apikeys', { name: 'Old', expiresAt: '2001-01-01T00:00:00Z' });
  expect(past.body).toMatchObject({ status: 400, detail: 'expiresAt: must be in the future' });
});

it('shows when a key was last used, writes no event for it, and erases it with the account [slow]', async () => {
  const user = await feedlog.user();
  const key = await keyOf(user);
  expect(await user.list('/apikeys')).toMatchObject([{ lastUsedAt: null }]);
  const events = () => feedlog.operator.list(`/admin/events?stream=account-${user.id}`);
  const before = await events();
  await key.ok('GET', '/unread');
  const [{ lastUsedAt }] = await user.list('/apikeys');
  expect(Date.parse(lastUsedAt)).toBeGreaterThanOrEqual(Date.parse(before.at(-1).at));
  expect(await events()).toEqual(before);

  const stored = () => withMongo(feedlog, (database) => database.collection('keyUsage').findOne({ user: user.id }));
  await until(stored);
  await feedlog.restart();
  expect(await user.list('/apikeys')).toMatchObject([{ lastUsedAt }]);
  await user.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !(await stored()));
});

it('names the key or the login in events, but not in streams that name no actor', async () => {
  const user = await feedlog.user();
  const key = await keyOf(user);
  await key.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
  await key.ok('POST', '/comment', { feed: (await key.list('/userfeeds'))[0].id, message: 'Hello' });
  const events = await feedlog.operator.list('/admin/events');
  const tokenOf = (type: string) => events.find((event) => event.type === type && event.actor === user.id).tokenId;
  expect(tokenOf('SourceAdded')).toBe(key.id);
  expect(tokenOf('LoggedIn')).toMatch(/^l\w{24}$/);
  expect(tokenOf('ApiKeyCreated')).toBe(tokenOf('LoggedIn'));
  const anonymous = events.filter(({ actor }) => actor === null);
  expect(anonymous.map(({ type }) => type)).toEqual(expect.arrayContaining(['FeedRegistered', 'CommentPosted']));
  expect(anonymous.filter(({ tokenId }) => tokenId)).toEqual([]);
});

it('ends no login for good because the clock was ahead during another', async () => {
  const user = await feedlog.user();
  await daysAhead(35, () => feedlog.anonymous.ok('POST', '/token', { username: user.username, password: PASSWORD }));
  expect((await user.get('/unread')).status).toBe(200);
});

it('keeps the password hash out of the snapshot of a long account, and logs in from that snapshot [slow]', async () => {
  const user = await feedlog.user();
  const credentials = { username: user.username, password: 'a new password' };
  await user.ok('POST', '/resetpassword', credentials);
  const makeAndRevoke = async () => user.ok('DELETE', `/apikeys/${(await keyOf(user)).id}`);
  for (let round = 0; round < 5; round++) await Promise.all(Array.from({ length: 50 }, makeAndRevoke));
  const snapshot = { _id: `account-${user.id}` as never };
  await until(() => withMongo(feedlog, (database) => database.collection('snapshots').findOne(snapshot)));
  expect(await mongoText(feedlog)).not.toContain('$argon2');
  await feedlog.restart();
  expect((await feedlog.anonymous.send('POST', '/token', credentials)).status).toBe(200);
});
