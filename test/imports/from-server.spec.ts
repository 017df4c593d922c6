import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { importEnded, importFile, starredItems } from '../support/imports.js';
import { loopback } from '../support/loopback.js';
import { mongoText } from '../support/mongo.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { expectNoChange, marksOf } from './support.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const moveIn = async (user: User, login: object) => importEnded(user, await user.ok('POST', '/import', login));

const MOVED = { 'Post 1': 'kept read starred', 'Post 2': 'kept Tea', 'Post 4': 'read starred Tea', 'Post 5': '' };

/** Feedlog's own Google Reader API is the other server. Posts 1 to 3 have left their feed. */
async function oldAccount() {
  const old = await feedlog.user();
  const feed = publisher.feed(posts(1, 5));
  const { id: category } = await old.ok('POST', '/category', { name: 'News' });
  const { id } = await old.ok('POST', '/source', { url: feed.url, name: 'My name', category });
  const entries = await old.list('/userfeeds?order=oldest');
  const marks = { is_read: true, is_starred: true };
  await old.ok('PUT', `/userfeed/${entries[0].id}`, marks);
  await old.ok('PUT', `/userfeed/${entries[1].id}`, { labels: ['Tea'] });
  await old.ok('PUT', `/userfeed/${entries[3].id}`, { ...marks, labels: ['Tea'] });
  feed.publish(posts(4, 5));
  await old.ok('POST', `/source/${id}/refresh`);
  return { old, feed, entries, login: { url: feedlog.url, username: old.username, password: PASSWORD } };
}

/** A server with one feed, whose `routes` replace its answers. */
async function otherServer(feed: string, items: object[], routes: Record<string, [number, unknown?]> = {}) {
  const answers: typeof routes = {
    ClientLogin: [200, 'SID=a\nAuth=their-token\n'],
    token: [200, 'write-token'],
    'subscription/list': [200, { subscriptions: [{ id: 'feed/1', url: feed, title: 'Theirs' }] }],
    'tag/list': [200, { tags: [] }],
    ids: [200, { itemRefs: items.map((_, index) => ({ id: String(index) })) }],
    contents: [200, { items: items.map((item) => ({ origin: { streamId: 'feed/1' }, ...item })) }],
    ...routes,
  };
  const server = await loopback(({ url }, response) => {
    const [status, body = ''] = Object.entries(answers).find(([end]) => url!.split('?')[0]!.endsWith(end))![1];
    if (status === 0) return;
    response.writeHead(status, status === 302 ? { location: `${publisher.origin}/elsewhere` } : {});
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return { url: server.url, username: 'me', password: 'their-password' };
}

it('brings sources, folders and marks, keeps what the feed no longer offers, and changes nothing the second time', async () => {
  const { feed, entries, login } = await oldAccount();
  const user = await feedlog.user();
  const { status, headers, body } = await user.send('POST', '/import', login);
  expect([status, headers.get('location')]).toEqual([202, `/import/${body.id}`]);
  const skipped = [{ url: feed.url, reason: expect.stringMatching(/^1 entry \(1 unread\) that the feed does not/) }];
  const result = { status: 'completed', sources: 1, entries: 4, kept: 2, skipped, error: null };
  expect(await importEnded(user, body)).toMatchObject(result);
  expect(await marksOf(user)).toEqual(MOVED);
  const [category] = await user.list('/categories');
  expect(category.name).toBe('News');
  expect(await user.list('/source')).toMatchObject([{ url: feed.url, name: 'My name', category: category.id }]);
  const { url, content, publishedAt } = entries[0];
  expect(await user.list('/userfeeds?is_starred=true&q="Post 1"')).toMatchObject([{ url, content, publishedAt }]);

  await expectNoChange(feedlog, user, async () => expect(await moveIn(user, login)).toMatchObject(result));
  const rebuilt = ['subscriptions', 'entries', 'feeds', 'timelines'];
  await expectNoChange(feedlog, user, async () => {
    for (const name of rebuilt) await feedlog.operator.ok('POST', `/admin/projections/${name}/rebuild`);
    await until(async () =>
      (await feedlog.operator.list('/admin/projections')).every(
        ({ name, state, generation }) => !rebuilt.includes(name) || (state === 'live' && generation === 2),
      ),
    );
  });
  expect(await marksOf(user)).toEqual(MOVED);
});

it('takes an entry that the other server has purged as read, and keeps neither its password nor its token', async () => {
  const feed = publisher.feed(posts(1, 4));
  const login = await otherServer(feed.url, [{ title: 'Post 2', published: posts(2, 2)[0]!.date!.getTime() / 1000 }]);
  const user = await feedlog.user();
  await user.ok('POST', '/rules', { q: 'title:4', actions: { read: true } });
  expect(await moveIn(user, login)).toMatchObject({ status: 'completed', entries: 1, skipped: [] });
  expect(await marksOf(user)).toEqual({ 'Post 1': 'read', 'Post 2': '', 'Post 3': '', 'Post 4': 'read' });
  expect((await feedlog.logText()) + (await mongoText(feedlog)) + feedlog.output).not.toMatch(/their-(password|token)/);
});

it('keeps the stars of a feed that is down, and makes no second copy once it is back', async () => {
  const { feed, login } = await oldAccount();
  const user = await feedlog.user();
  feed.status = 404;
  const { skipped } = await moveIn(user, login);
  expect(skipped).toContainEqual({ url: feed.url, reason: expect.stringMatching(/cannot be fetched now.*404/) });
  expect(await user.list('/userfeeds?is_starred=true')).toHaveLength(2);
  feed.status = 200;
  await moveIn(user, login);
  expect(await user.list('/userfeeds?is_starred=true')).toHaveLength(2);
  expect((await user.list('/userfeeds?is_read=false')).map(({ title }) => title)).toEqual(['Post 5']);
});

it('names the cause when the other server refuses, redirects or is no Google Reader API', async () => {
  const user = await feedlog.user();
  const elsewhere = publisher.page('', '/elsewhere');
  const refusals: [[number, string?], RegExp][] = [
    [[401], /refuses this username and password/],
    [[302], /redirects to http.*elsewhere/],
    [[200, '<html>'], /not as a Google Reader API does/],
  ];
  for (const [ClientLogin, detail] of refusals) {
    const { body } = await user.send('POST', '/import', await otherServer('', [], { ClientLogin }));
    expect(body).toMatchObject({ status: 422, detail: expect.stringMatching(detail) });
  }
  expect(elsewhere.requests).toEqual([]);
  const failures: [Record<string, [number, unknown?]>, RegExp][] = [
    [{ 'tag/list': [500] }, /answers tag\/list with 500/],
    [{ 'subscription/list': [200, {}] }, /not as expected at subscriptions/],
    [{ ids: [200, { itemRefs: [{ id: '1' }], continuation: 'again' }] }, /repeats a page/],
  ];
  for (const [routes, error] of failures)
    expect(await moveIn(user, await otherServer('', [], routes))).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(error),
    });
});

it('works as `feedlog import`, from a server and from a file', async () => {
  const { old } = await oldAccount();
  const user = await feedlog.user();
  const run = (input: string, ...args: string[]) => {
    const command = feedlog.command('import', ...args, '--url', feedlog.url, '--user', user.username);
    command.child.stdin.end(input);
    return command;
  };
  const moved = await run(`${PASSWORD}\n${PASSWORD}\n`, feedlog.url, '--username', old.username);
  expect(moved).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Sources: 1\b.*Left out.*1 entry/s) });
  expect(await marksOf(user)).toEqual(MOVED);
  const file = join(feedlog.dataDir, 'stars.json');
  writeFileSync(file, '{"items": [');
  expect(await run(PASSWORD, file)).toMatchObject({ code: 1, stderr: expect.stringContaining('not valid JSON') });
});

it('counts imported entries towards the quota, exports them, and erases them with the account', async () => {
  const user = await feedlog.user();
  const file = (title: string) => starredItems([{ title, content: { content: 'quokka '.repeat(30_000) } }]);
  const { id } = await importFile(user, file('First'));
  expect(await user.ok('GET', '/user/export')).toMatchObject({ entries: [{ title: 'First' }], imports: [{ id }] });
  const reader = user.as((await user.ok('POST', '/apikeys', { name: 'Reads', scope: 'read' })).token);
  expect((await reader.get(`/import/${id}`)).status).toBe(200);
  expect((await reader.send('POST', '/import/file', file('Second'))).status).toBe(403);
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { quotaBytes: 200_000 });
  expect((await user.send('POST', '/import/file', file('Second'))).status).toBe(507);

  await user.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !new RegExp(`quokka|${id}`).test(await feedlog.logText()));
});

it('shows an import as failed once its process was killed [slow]', async () => {
  const user = await feedlog.user();
  const started = await user.ok('POST', '/import', await otherServer('', [], { 'tag/list': [0] }));
  expect(await user.ok('GET', `/import/${started.id}`)).toMatchObject({ status: 'in_progress' });
  // Among several processes, a kill shows only after a minute's silence.
  await feedlog.restart(feedlog.environment.EVENTSTORE_URL ? 'SIGTERM' : 'SIGKILL');
  expect(await importEnded(user, started)).toMatchObject({ status: 'failed', error: expect.stringMatching(/again/) });
});
