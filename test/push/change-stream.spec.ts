import { once } from 'node:events';
import { get } from 'node:http';
import { listen } from '../support/clients/change-listener.js';
import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const withKey = async (user: User, options = {}) => {
  const key = await user.ok('POST', '/apikeys', { name: 'Key', ...options });
  return Object.assign(user.as(key.token), { id: key.id as string });
};

/** A key that expired before its stream was open, as it may on a busy machine, is replaced by one that lasts longer. */
async function listenWithExpiringKey(user: User, lifeMs = 1500): ReturnType<typeof listen> {
  const expiry = Date.now() + lifeMs;
  const key = await user.send('POST', '/apikeys', { name: 'Key', expiresAt: new Date(expiry).toISOString() });
  const listener = await listen(user.as(key.body.token));
  if (listener.response.statusCode === 200 || Date.now() < expiry) return listener;
  listener.close();
  return listenWithExpiringKey(user, 2 * lifeMs);
}

it('tells of each kind of change, which GET /changes then has', async () => {
  const user = await feedlog.user();
  const listener = await listen(await withKey(user, { scope: 'read' }));
  expect(listener.response.headers['content-type']).toBe('text/event-stream');
  const client = new OfflineClient(user);
  const feed = publisher.feed(posts(1, 1));
  let source = '';
  const refresh = (change: () => unknown) => () => (change(), user.ok('POST', `/source/${source}/refresh`));
  const changes = [
    () => user.ok('POST', '/category', { name: 'News' }),
    async () => (source = (await user.ok('POST', '/source', { url: feed.url })).id),
    refresh(() => feed.publish(posts(1, 2))),
    refresh(() => feed.publish(posts(1, 2).map((post) => ({ ...post, content: 'Other words.' })))),
    refresh(() => feed.publish(posts(2, 2), 'Another title')),
    refresh(() => (feed.status = 500)),
    () => user.ok('POST', '/userfeeds/read', {}),
    () => user.ok('DELETE', `/source/${source}`),
  ];
  for (const change of changes) {
    await listener.hears(change);
    expect(await client.catchUp()).toEqual(await readAfresh(user));
  }
  expect(listener.notices()).toBe(changes.length);
});

it("tells of nobody else's changes, nor of a feed that the user has left", async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const feed = publisher.feed(posts(1, 1));
  const [mine, theirs] = await Promise.all([user, other].map((each) => each.ok('POST', '/source', { url: feed.url })));
  const [listener, witness] = [await listen(user), await listen(other)];
  await listener.hears(() => user.ok('DELETE', `/source/${mine.id}`));
  feed.publish(posts(1, 2));
  await witness.hears(() => other.ok('POST', `/source/${theirs.id}/refresh`));
  await witness.hears(() => other.ok('POST', '/userfeeds/read', {}));
  await user.ok('DELETE', '/token');
  await listener.ended;
  expect(listener.notices()).toBe(1);
});

it('tells a client that reconnects to ask at once', async () => {
  const listener = await listen(await feedlog.user(), { 'last-event-id': '1' });
  expect(await until(listener.notices)).toBe(1);
});

it('ends with its own token, and with no other', async () => {
  const user = await feedlog.user();
  const logIn = async () =>
    user.as((await user.ok('POST', '/token', { username: user.username, password: PASSWORD })).token);
  const [leaving, elsewhere, key] = [await logIn(), await logIn(), await withKey(user)];
  const ofExpiring = await listenWithExpiringKey(user);
  expect(ofExpiring.response.statusCode).toBe(200);
  const endings = [
    [await listen(leaving), () => leaving.ok('DELETE', '/token')],
    [await listen(key), () => user.ok('DELETE', `/apikeys/${key.id}`)],
    [ofExpiring, () => undefined],
    [await listen(elsewhere), () => user.ok('POST', '/resetpassword', { username: user.username, password: PASSWORD })],
    [await listen(user), () => user.ok('DELETE', '/user', { password: PASSWORD })],
  ] as const;
  for (const [index, [listener, end]] of endings.entries()) {
    if (listener !== ofExpiring) await listener.hears(() => user.ok('POST', '/category', { name: `Name ${index}` }));
    await end();
    await listener.ended;
  }
});

it('ends when the operator disables the account', async () => {
  const user = await feedlog.user();
  const listener = await listen(user);
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: true });
  await listener.ended;
  expect((await user.get('/changes/stream')).status).toBe(401);
});

it("refuses a user's 101st stream until one is closed", async () => {
  const user = await feedlog.user();
  expect((await user.send('HEAD', '/changes/stream')).status).toBe(200);
  const listeners = await Promise.all(Array.from({ length: 99 }, () => listen(user)));
  await until(async () => (await listen(user)).response.statusCode === 200);
  expect((await user.get('/changes/stream')).body).toMatchObject({
    status: 429,
    detail: expect.stringContaining('streams of changes'),
  });
  listeners[0]!.close();
  await until(async () => (await listen(user)).response.statusCode === 200);
});

it('frees the place of a client that leaves, even before the answer, and logs no error', async () => {
  const user = await feedlog.user();
  const headers = { authorization: `Bearer ${user.token}` };
  for (let n = 0; n < 100; n++) {
    const request = get(new URL('/changes/stream', feedlog.url), { headers, agent: false }).on(
      'error',
      () => undefined,
    );
    await once(request, n % 2 ? 'finish' : 'response');
    request.destroy();
  }
  const listeners = [];
  while (listeners.length < 100) {
    const listener = await until(() => listen(user).then((each) => each.response.statusCode === 200 && each));
    listeners.push(listener);
  }
  for (const listener of listeners) listener.close();
  expect(feedlog.output).not.toContain('"level":"error"');
});

it('ends when the server stops [slow]', async () => {
  const listener = await listen(await feedlog.user());
  expect(await feedlog.stop()).toBe(0);
  await listener.ended;
  await feedlog.start();
});
