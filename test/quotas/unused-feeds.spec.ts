import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { appendEvents, type Write } from '../support/databases/append-events.js';
import { mongoText } from '../support/mongo.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { until } from '../support/until.js';

const DAY_MS = 24 * 3600 * 1000;
const clock = new Clock();
const feedlog = Feedlog.forTests(clock.settings);
const publisher = Publisher.forTests();

const events = (query: string) => feedlog.operator.list(`/admin/events?limit=1000&${query}`);
const erasedFeeds = async () => (await events('type=FeedErased')).map(({ data }) => data.feed);
const erased = (feed: number) => until(async () => (await erasedFeeds()).includes(feed));
const eraseAccount = (user: User) => user.ok('DELETE', '/user', { password: PASSWORD });

/** With an API key, since a login would not outlast the days that the clock skips. */
async function newUser() {
  const user = await feedlog.user();
  return Object.assign(user.as((await user.ok('POST', '/apikeys', { name: 'Tests' })).token), { id: user.id });
}

async function subscribe(user: Pick<User, 'ok' | 'list'>, url = publisher.feed(posts(1, 2)).url, options = {}) {
  const { id } = await user.ok('POST', '/source', { url, ...options });
  const [entry] = await user.list(`/feed/${id}`);
  const leave = () => user.ok('DELETE', `/source/${id}`);
  return { id, url, entry: entry.id, feed: Math.floor(Number(entry.id) / 1e7), leave };
}

/** Once a later erasure is done, the sweeper has also looked at all that came before. */
async function sweep() {
  const user = await feedlog.user();
  const { feed } = await subscribe(user);
  await eraseAccount(user);
  await erased(feed);
}

const append = (...writes: Write[]) => appendEvents(feedlog.environment, clock.now(), writes);

it("leaves nothing of a token in a feed's address after its last user's erasure, and the address works again", async () => {
  const page = publisher.page(
    '<title>Page</title><article><p>Long enough to be the text of a page.',
    '/a?key=hush-hush',
  );
  page.headers = { 'content-type': 'text/html' };
  const body = rss(posts(1, 1)).replace('/posts/post-1', page.url);
  const { url } = publisher.page(body, '/feed?key=hush-hush');
  const user = await feedlog.user();
  const { feed, entry } = await subscribe(user, url, { fullText: true });
  await user.ok('POST', '/comment', { feed: entry, message: 'Mine' });
  await until(async () => (await user.ok('GET', `/userfeed/${entry}`)).processing?.status === 'completed');
  const stored = async () => (await feedlog.logText()) + (await mongoText(feedlog));
  expect(await stored()).toContain('hush-hush');

  await eraseAccount(user);
  await until(async () => !new RegExp(`hush-hush|"entry":${entry}`).test(await stored()));
  expect((await subscribe(await feedlog.user(), url)).feed).toBeGreaterThan(feed);
});

it('erases at once only the feeds that an erased account used last', async () => {
  const [leaver, other] = [await feedlog.user(), await feedlog.user()];
  const [leftEarlier, leftLater, stillRead] = [await subscribe(other), await subscribe(other), await subscribe(other)];
  await leftEarlier.leave();
  await (await subscribe(leaver, leftEarlier.url)).leave();
  await (await subscribe(leaver, leftLater.url)).leave();
  await leftLater.leave();
  await subscribe(leaver, stillRead.url);

  await eraseAccount(leaver);
  await erased(leftEarlier.feed);
  await sweep();
  expect(await erasedFeeds()).not.toContain(leftLater.feed);
  expect(await other.list(`/feed/${stillRead.id}`)).toHaveLength(2);
});

it('erases a feed 30 days after its last use, which a star or a comment prolongs', async () => {
  const user = await newUser();
  const [left, starred, commented] = [await subscribe(user), await subscribe(user), await subscribe(user)];
  await user.ok('PUT', `/userfeed/${starred.entry}`, { is_starred: true });
  const comment = await user.ok('POST', '/comment', { feed: commented.entry, message: 'Mine' });
  const { cursor } = await user.ok('GET', '/changes');
  for (const { leave } of [left, starred, commented]) await leave();

  clock.advance(29 * DAY_MS);
  await sweep();
  expect(await erasedFeeds()).not.toContain(left.feed);
  clock.advance(DAY_MS);
  await erased(left.feed);
  const history = await user.list(`/source/${left.id}/history`);
  expect(history.map(({ type }) => type)).toEqual(['SourceAdded', 'SourceRemoved']);
  expect((await user.ok('GET', `/changes?cursor=${cursor}`)).removed.sources).toContain(left.id);

  await user.ok('PUT', `/userfeed/${starred.entry}`, { is_starred: false });
  await user.ok('DELETE', `/feed/${commented.entry}/comments/${comment.id}`);
  clock.advance(29 * DAY_MS);
  await sweep();
  expect((await erasedFeeds()).filter((feed) => [starred.feed, commented.feed].includes(feed))).toEqual([]);
  clock.advance(DAY_MS);
  await erased(starred.feed);
  await erased(commented.feed);
});

it('erases at once the feed of a subscription that was refused after its fetch', async () => {
  const user = await feedlog.user();
  const category = (await user.ok('POST', '/category', { name: 'Brief' })).id;
  const page = publisher.page(rss(posts(1, 1)), '/refused-one');
  page.handler = (_, response) => void user.ok('DELETE', `/category/${category}`).then(() => response.end(page.body));
  expect((await user.send('POST', '/source', { url: page.url, category })).status).toBe(404);
  await until(async () => !(await feedlog.logText()).includes('refused-one'));
});

it('never loses a subscription or an import that races with the erasure [slow]', async () => {
  const user = await feedlog.user();
  const urls: string[] = [];
  for (let round = 0; round < 4; round++) {
    const leaver = await feedlog.user();
    const pages = Array.from({ length: 6 }, () => publisher.feed(posts(1, 2)));
    for (const { url } of pages) await subscribe(leaver, url);
    urls.push(...pages.map(({ url }) => url));
    // This subscriber has found the feed before the erasure, and its fetch ends after it.
    const held = pages[0]!;
    const { feed } = (await events('type=FeedRegistered')).find(({ data }) => data.url === held.url).data;
    held.handler = (_, response) => void erased(feed).then(() => response.end(held.body));
    const waiting = user.ok('POST', '/source', { url: held.url });
    await until(() => held.requests.length > 1);

    const erasing = eraseAccount(leaver);
    for (const [index, { url }] of pages.slice(1).entries())
      await (index % 2 ? user.ok('POST', '/source', { url }) : user.ok('POST', '/opml', opml([outline(url)])));
    await Promise.all([erasing, waiting]);
  }
  await sweep();
  await until(async () => (await user.list('/source')).every(({ unread }) => unread === 2));
  expect((await user.list('/source')).map(({ url }) => url).sort()).toEqual(urls.sort());
});

it('finishes after a crash, moves a source that came too late, and erases a feed that nobody subscribed to [slow]', async () => {
  const [user, late, mover] = await Promise.all([newUser(), newUser(), newUser()]);
  const former = await subscribe(mover);
  const { feed, url, leave } = await subscribe(user);
  await leave();
  await feedlog.stop('SIGKILL');
  const source = { user: late.id, source: `s${'0'.repeat(24)}`, name: 'Late', category: null };
  const moved = { user: mover.id, source: former.id, name: null, category: null };
  await append(
    ['feed-closings', 'FeedClosingProposed', { feeds: [[feed, feed]] }],
    ['feed-closings', 'FeedsClosed', { feeds: [[feed, feed]] }],
    [`reader-${late.id}`, 'SourceAdded', { ...source, feed, url, hidden: [], fetchRevision: 1 }],
    [`reader-${mover.id}`, 'SourceChanged', { ...moved, feed: former.feed, stopped: { why: 'moved', head: 2 } }],
    [`reader-${mover.id}`, 'SourceAdded', { ...moved, feed, url, hidden: [[1, 2]], fetchRevision: 1 }],
    [
      'feed-9999',
      'FeedRegistered',
      { feed: 9999, url: `${publisher.origin}/unclaimed`, owner: null, credentials: null },
    ],
  );
  await feedlog.start();
  await erased(feed);
  await until(async () => (await late.list('/source')).some(({ name, unread }) => name === 'Late' && unread === 2));
  // The new address lists the two posts that this source already has.
  await until(async () => (await mover.ok('GET', `/source/${former.id}`)).lastFetchedAt);
  expect(await mover.list(`/feed/${former.id}`)).toHaveLength(2);
  expect(await erasedFeeds()).not.toContain(9999);
  clock.advance(10 * 60_000);
  await erased(9999);
});

it('erases and registers nothing more when all is rebuilt from the log [slow]', async () => {
  await (await subscribe(await feedlog.user())).leave();
  await sweep();
  const { code, stdout } = await feedlog.command('projections', 'verify', 'feed-ties', 'stored-bytes', 'comments');
  expect([code, stdout]).toEqual([0, expect.any(String)]);
  const counts = async () => [(await erasedFeeds()).length, (await events('type=FeedNumberTaken')).length];
  const before = await counts();
  await feedlog.stop();
  await feedlog.start('--afresh');
  await sweep();
  expect(await counts()).toEqual(before.map((count) => count + 1));
});

it("erases every unused feed on the operator's request, after a dry run that counts the same", async () => {
  const prune = (dryRun: boolean) => feedlog.operator.ok('POST', '/admin/prune', { dryRun });
  await prune(false);
  const user = await feedlog.user();
  const [left, kept] = [await subscribe(user), await subscribe(user)];
  await left.leave();
  const storedBytes = async () => (await user.ok('GET', '/user/storage')).storedBytes;
  const before = await storedBytes();

  const counts = await prune(true);
  expect(await erasedFeeds()).not.toContain(left.feed);
  expect(await prune(false)).toEqual(counts);
  expect(counts).toEqual({ feeds: 1, entries: 2, bytes: before - (await storedBytes()) });
  expect(await erasedFeeds()).toContain(left.feed);
  expect(await user.list(`/feed/${kept.id}`)).toHaveLength(2);
});
