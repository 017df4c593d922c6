import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportSchema } from '../../src/features/privacy/privacy.contract.js';
import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { appendEvents, type Write } from '../support/databases/append-events.js';
import { dumpMongo, mongoText } from '../support/mongo.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const clock = new Clock();
const feedlog = Feedlog.forTests({ ICON_HOSTS: 'feed', ...clock.settings });
const publisher = Publisher.forTests();

const credentials = (word: string) => ({ username: `${word}-login`, password: `${word}-feed-password` });
const privateFeed = (word: string) => publisher.feed([{ guid: 'a', title: `${word} private` }], `${word} feed`);
const erase = (user: User) => user.ok('DELETE', '/user', { password: PASSWORD });

function article(word: string) {
  const page = publisher.page(`<title>${word} page</title><article><p>${`The ${word} is here. `.repeat(40)}</article>`);
  page.headers = { 'content-type': 'text/html' };
  return page.url;
}

/** A webhook whose job stays in the queue. */
function unreachable(word: string) {
  return Object.assign(publisher.page('', `/${word}-hook`), { status: 503, headers: { 'retry-after': '3600' } }).url;
}

/** An account with one of everything, and `word` in each text of its own. */
async function fullAccount(word: string, shared = publisher.feed(posts(1, 3))) {
  const user = await feedlog.user(`${word}-name`);
  const key = await user.ok('POST', '/apikeys', { name: `${word} key` });
  const category = await user.ok('POST', '/category', { name: `${word} category` });
  const source = await user.ok('POST', '/source', {
    url: shared.url,
    name: `${word} source`,
    category: category.id,
    fullText: true,
  });
  const entries = await user.list('/userfeeds?order=oldest');
  await user.ok('POST', '/source', { url: privateFeed(word).url, ...credentials(word), fullText: true });
  await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_read: true, is_starred: true, is_bookmarked: true });
  await user.ok('PUT', `/userfeed/${entries[1].id}`, { is_bookmarked: true });
  const comment = await user.ok('POST', '/comment', { feed: entries[0].id, message: `${word} comment` });
  const scrape = { url: article(word), render: 'never', stages: [], webhook: unreachable(word) };
  const { taskId } = await user.ok('POST', '/scrape', scrape, { 'idempotency-key': word });
  await until(async () => (await user.ok('GET', `/scrape/${taskId}`)).status === 'completed');
  const saved = await user.ok('POST', '/userfeeds', { url: article(word) });
  await until(async () => (await user.ok('GET', `/userfeed/${saved.id}`)).title === `${word} page`);
  return { user, key, source, entries, comment, taskId, saved };
}

function searchIndexText() {
  const folder = join(feedlog.dataDir, 'search');
  return readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), 'latin1'))
    .join();
}

/** All that the log, MongoDB and the search index's files hold. It looks again if one is dropped while it is read. */
function stored() {
  const read = async () => (await feedlog.logText()) + (await mongoText(feedlog)) + searchIndexText();
  return until(() => read().catch(() => ''));
}

async function gone(...words: string[]) {
  const pattern = new RegExp(words.join('|'));
  let text = '';
  await until(async () => (await sleep(200), !pattern.test((text = await stored())))).catch(() => {
    const at = text.search(pattern);
    throw new Error(`Still stored: ${text.slice(Math.max(0, at - 300), at + 300)}`);
  });
}

const append = (...writes: Write[]) => appendEvents(feedlog.environment, clock.now(), writes);

it('exports all that an account holds, with no secret and nothing of another user', async () => {
  const shared = publisher.feed(posts(1, 3));
  await fullAccount('bystander', shared);
  const { user, key, source, entries, comment, taskId, saved } = await fullAccount('exporter', shared);
  const later = await user.ok('POST', '/userfeeds', { url: article('exporter') });
  await user.ok('PUT', `/userfeed/${saved.id}`, { is_bookmarked: false });
  await user.ok('DELETE', `/source/${source.id}`);
  const { text, body } = await user.get('/user/export');
  const [first, second] = entries.map(({ id }) => id);
  expect(body).toMatchObject({
    profile: { id: user.id, username: 'exporter-name' },
    apiKeys: [{ name: 'exporter key' }],
    categories: [{ name: 'exporter category' }],
    sources: [{ name: 'exporter feed' }],
    entries: [
      { id: first, is_starred: true, content: entries[0].content },
      { id: second, is_starred: false },
      { id: saved.id, is_bookmarked: false, title: 'exporter page' },
      { id: later.id, is_bookmarked: true },
    ],
    comments: [comment],
    tasks: [{ taskId, results: { content: { title: 'exporter page' } } }],
  });
  expect(exportSchema.parse(body)).toEqual(body);
  expect(body.flags).toContainEqual({
    source: null,
    url: shared.url,
    is_read: [first],
    is_starred: [first],
    is_bookmarked: [first, second],
  });
  expect(body.history.at(-1)).toMatchObject({ type: 'SourceRemoved', data: { source: source.id } });
  expect(text).not.toMatch(new RegExp(`bystander|argon2|whsec_|-login|-feed-password|${key.token}|[0-9a-f]{64}`));
});

it('erases an account from answers at once, then from the log and MongoDB, and a rebuild agrees', async () => {
  const shared = publisher.feed(posts(1, 3));
  const other = await fullAccount('neighbour', shared);
  const { user, key, entries, comment } = await fullAccount('leaver', shared);
  const thread = `/feed/${entries[0].id}`;
  await other.user.ok('POST', '/comment', { feed: entries[0].id, parent: comment.id, message: 'A reply' });
  await user.ok('POST', '/comment', { feed: entries[0].id, message: 'leaver again' });
  const hash = new RegExp(`${user.id}","username":"leaver-name","passwordHash":"([^"]+)`).exec(await feedlog.logText());
  expect(await user.list('/userfeeds?q=leaver')).not.toEqual([]);
  expect(searchIndexText()).toContain('leaver');

  expect((await user.send('DELETE', '/user', { password: 'not the one' })).status).toBe(401);
  expect((await user.send('DELETE', '/user', {})).body.detail).toMatch(/^password: /);
  await erase(user);
  for (const client of [user, user.as(key.token)]) expect((await client.get('/source')).status).toBe(401);
  const login = await feedlog.anonymous.send('POST', '/token', { username: user.username, password: PASSWORD });
  expect(login.status).toBe(401);
  expect((await other.user.list(thread)).map(({ author, message }) => [author, message])).toEqual([
    ['neighbour-name', 'neighbour comment'],
    [null, null],
    ['neighbour-name', 'A reply'],
  ]);

  await gone('leaver', hash![1]!.split('$').at(-1)!.replaceAll('+', '\\+'), `${user.id}:`);
  expect(await feedlog.logText()).toContain('neighbour comment');
  const naming = (await feedlog.operator.list('/admin/events?limit=1000')).filter((event) =>
    JSON.stringify(event).includes(user.id),
  );
  expect(new Set(naming.map(({ stream }) => stream.split('-')[0]))).toEqual(new Set(['username', 'erasures']));
  const readModels = async () => {
    const names = (await feedlog.operator.list('/admin/projections')).map(({ name }) => name);
    const dump = Object.entries(await dumpMongo(feedlog)).filter(([name]) => names.includes(name.replace(/_1$/, '')));
    return Object.fromEntries(dump.map(([name, docs]) => [name, docs.filter(({ gone }) => !gone)]));
  };
  const live = await readModels();
  const { holdings_1: holdings, accounts_1: accounts, ...others } = await dumpMongo(feedlog);
  expect(holdings!.filter((doc) => doc.user === user.id)).toMatchObject([{ state: 'erased' }]);
  expect(JSON.stringify([others, accounts!.filter(({ gone }) => !gone)])).not.toContain(user.id);
  await feedlog.stop();
  await feedlog.start('--afresh');
  expect(await readModels()).toEqual(live);
  await gone('leaver', `${user.id}:`);
});

it('erases from the generations that a rebuild has just replaced, even while more rebuilds follow [slow]', async () => {
  const { user } = await fullAccount('rebuilt');
  const rebuildAll = async () => {
    const before = await feedlog.operator.list('/admin/projections');
    for (const { name } of before) await feedlog.operator.ok('POST', `/admin/projections/${name}/rebuild`);
    await until(async () =>
      (await feedlog.operator.list('/admin/projections')).every((each, at) => each.generation > before[at].generation),
    );
  };
  await rebuildAll();
  await erase(user);
  await until(async () => {
    clock.advance(15_000);
    await rebuildAll();
    return !(await stored()).includes('rebuilt');
  });
  clock.advance(20_000);
  await gone(`${user.id}:`);
});

it('frees the name at once, for an account that starts empty', async () => {
  const user = await feedlog.user('Twice');
  await user.ok('POST', '/category', { name: 'First' });
  await erase(user);
  expect(await (await feedlog.user('twice')).list('/categories')).toEqual([]);
});

it('leaves nothing of the requests that raced with it', async () => {
  const { user, entries } = await fullAccount('racer');
  const slow = privateFeed('racer');
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  slow.handler = (_, response) => void released.then(() => response.end(slow.body));
  const subscribing = user.send('POST', '/source', { url: slow.url, ...credentials('racer') });
  await until(() => slow.requests.length > 0);
  const repeat = async (path: string, body: () => object) => {
    while ((await user.send('POST', path, body())).status !== 401);
  };
  const page = article('racer');
  await Promise.all([
    repeat('/category', () => ({ name: `racer ${randomUUID()}` })),
    repeat('/comment', () => ({ feed: entries[0].id, message: 'racer comment' })),
    repeat('/scrape', () => ({ url: `${page}?racer`, render: 'never', stages: [] })),
    repeat('/userfeeds', () => ({ url: `${page}?${randomUUID()}`, title: 'racer saved' })),
    repeat('/source', () => ({ url: publisher.feed(posts(1, 1)).url, name: 'racer source' })),
    erase(user),
  ]);
  release();
  expect((await subscribing).status).toBe(404);
  await gone('racer', `${user.id}:`, `"group":"${user.id}`, `"watchers":[^\\]]*${user.id}`);
});

it('erases a private feed, or saved pages, once the last kept entry is let go', async () => {
  const user = await feedlog.user();
  const subscribe = (word: string) => user.ok('POST', '/source', { url: privateFeed(word).url, ...credentials(word) });
  const [kept, dropped] = [await subscribe('starred-one'), await subscribe('dropped-one')];
  const [entry] = await user.list(`/feed/${kept.id}`);
  await user.ok('PUT', `/userfeed/${entry.id}`, { is_starred: true });
  for (const { id } of [kept, dropped]) await user.ok('DELETE', `/source/${id}`);
  await gone('dropped-one');
  expect(await user.ok('PUT', `/userfeed/${entry.id}`, { is_starred: false })).toMatchObject({ title: entry.title });
  await gone('starred-one');

  const save = (word: string) => user.ok('POST', '/userfeeds', { url: article(word), title: word });
  await user.ok('PUT', `/userfeed/${(await save('saved-one')).id}`, { is_bookmarked: false });
  await gone('saved-one');
  expect(await save('saved-again')).toMatchObject({ is_bookmarked: true });
});

it('sweeps up an uncommitted stream that was written while the clock was ten days ahead [slow]', async () => {
  const user = `u${'1'.repeat(24)}`;
  const tenDays = 10 * 24 * 3600 * 1000;
  await feedlog.stop('SIGKILL');
  clock.advance(tenDays);
  await append([
    `account-${user}`,
    'UserRegistered',
    { user, username: 'misdated-name', passwordHash: 'misdated-hash' },
  ]);
  clock.advance(-tenDays);
  await feedlog.start();
  await gone('misdated-');
});

it('finishes an erasure that a crash cut short, and sweeps up what was never committed [slow]', async () => {
  const { user } = await fullAccount('crasher');
  const survivor = await fullAccount('survivor');
  const [author, entry] = [survivor.user.id, Number(survivor.entries[0].id)];
  const unnamed = `u${'0'.repeat(24)}`;
  await feedlog.stop('SIGKILL');
  await append(
    ['erasures', 'AccountClosed', { user: user.id, streams: [`account-${user.id}`, `reader-${user.id}`] }],
    [`account-${unnamed}`, 'UserRegistered', { user: unnamed, username: 'stray-name', passwordHash: 'stray-hash' }],
    ['comment-c0', 'CommentWritten', { text: 'c0', entry, author, message: 'stray-text' }],
    ['feed-9999', 'FeedRegistered', { feed: 9999, url: 'stray-url', owner: author, credentials: credentials('stray') }],
  );
  await feedlog.start();
  // On a shared log, another process might still be at work on these.
  if (feedlog.environment.EVENTSTORE_URL) clock.advance(11 * 60_000);
  expect((await user.get('/source')).status).toBe(401);
  await gone('crasher', 'stray-');
  await feedlog.user('crasher-name');
  const { body } = await survivor.user.get('/user/export');
  expect([body.sources.length, body.comments.length, body.tasks.length, body.entries.length]).toEqual([2, 1, 1, 3]);
});
