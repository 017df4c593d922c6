import { setTimeout as sleep } from 'node:timers/promises';
import { prune, rebuild } from '../retention/support.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { article } from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

/** A time that no event shares, since events are dated to the millisecond. */
async function moment() {
  await sleep(2);
  const at = new Date().toISOString();
  await sleep(2);
  return at;
}

/** The status of each path's answer, and all its pages. */
async function answers(user: User, paths: string[], at = '') {
  const answerTo = async (path: string) => {
    const asked = at ? `${path}${path.includes('?') ? '&' : '?'}at=${at}` : path;
    const { status, body, headers } = await user.get(asked);
    return [
      path,
      status !== 200 ? status : body.next ? await user.list(asked) : (body.items ?? [body, headers.get('etag')]),
    ];
  };
  return Object.fromEntries(await Promise.all(paths.map(answerTo)));
}

it('gives for each moment what lists, entries and counts answered then, also after a rebuild', async () => {
  const user = await feedlog.user();
  const [feed, long] = [publisher.feed(posts(1, 4)), publisher.feed(posts(1, 400))];
  const start = await moment();
  const { id: category } = await user.ok('POST', '/category', { name: 'News' });
  const { id: source } = await user.ok('POST', '/source', { url: feed.url });
  const ids = (await user.list('/userfeeds?order=oldest')).map(({ id }) => id);
  const [first, second] = ids.map((id) => `/userfeed/${id}`) as [string, string];
  const publish = (items) => (feed.publish(items), user.ok('POST', `/source/${source}/refresh`));
  const edited = (content: string) =>
    posts(1, 5).map((post) => ({
      ...post,
      title: content,
      content,
      date: new Date(post.date!.getTime() + (post.guid === 'post-2' ? content.length * 1_800_000 : 0)),
    }));
  const processed = (path: string) =>
    until(async () => (await user.ok('GET', path)).processing?.status === 'completed');
  publisher.page(article(), '/posts/post-1');
  let [operation, saved] = ['', ''];
  const paths = [
    ...['is_read=false', 'is_starred=true', 'is_bookmarked=true', 'label=a', 'label=b', `category=${category}`].map(
      (filter) => `/userfeeds?${filter}&until=2020-01-01T09:00:00Z`,
    ),
    '/userfeeds?is_bookmarked=true',
    `/feed/${source}?order=oldest&limit=3`,
    first,
    second,
    `/userfeed/${Number(ids[3]) + 1}`,
    '/unread',
  ];

  const seen = new Map<string, object>();
  for (const step of [
    () => user.ok('PUT', first, { is_read: true, labels: ['a'] }),
    () => publish(edited('Corrected')),
    () => user.ok('PUT', `/source/${source}`, { category }),
    async () => (await user.ok('POST', `${first}/process`, { stages: [] }), processed(first)),
    async () => (await user.ok('PUT', second, { is_starred: true }), publish(edited('Corrected again'))),
    async () => {
      const { id } = await user.ok('POST', '/source', { url: long.url });
      const scattered = (await user.list(`/feed/${id}?limit=1000&content=false`)).filter((_, index) => index % 2);
      ({ operation } = await user.ok('POST', '/userfeeds/read', { ids: scattered.map((entry) => entry.id) }));
    },
    async () => (await user.ok('PUT', '/labels/a', { name: 'b' }), user.ok('POST', `/operations/${operation}/undo`)),
    async () =>
      processed(
        (saved = `/userfeed/${(await user.ok('POST', '/userfeeds', { url: publisher.page(article()).url })).id}`),
      ),
    () => user.ok('PUT', `/source/${source}`, { url: publisher.feed(posts(4, 7)).url }),
    async () => (await user.ok('DELETE', `/source/${source}`), user.ok('DELETE', `/category/${category}`)),
    async () => (await user.ok('PUT', second, { is_starred: false }), user.ok('PUT', saved, { is_read: true })),
    () => user.ok('POST', '/source', { url: feed.url }),
  ]) {
    await step();
    seen.set(await moment(), await answers(user, paths));
  }

  for (const [at, expected] of seen) expect(await answers(user, paths, at)).toEqual(expected);
  expect(await answers(user, ['/userfeeds', first], start)).toEqual({ '/userfeeds': [], [first]: 404 });
  await rebuild(feedlog);
  const [at, expected] = [...seen].at(-1)!;
  await user.ok('POST', '/category', { name: 'Later' });
  expect(await answers(user, paths, at)).toEqual(expected);
});

it('gives the history and the past of a source across a change of its address', async () => {
  const [user, former] = [await feedlog.user(), publisher.feed(posts(1, 1))];
  const path = `/source/${(await user.ok('POST', '/source', { url: former.url })).id}`;
  const before = await moment();
  const { url } = await user.ok('PUT', path, { url: publisher.feed(posts(2, 2)).url });
  const after = await moment();
  await user.ok('DELETE', path);
  expect(await user.ok('GET', `${path}?at=${before}`)).toMatchObject({ url: former.url, unread: 1 });
  expect(await user.ok('GET', `${path}?at=${after}`)).toMatchObject({ url, unread: 2 });
  const history = (await user.list(`${path}/history?limit=2`)).filter(({ type }) => type !== 'FeedFetched');
  expect(history.map(({ type, data }) => data.title ?? type)).toEqual([
    'Post 1',
    'SourceAdded',
    'Post 2',
    'SourceChanged',
    'SourceAdded',
    'SourceRemoved',
  ]);
});

it('replays marks from many blocks of the index', async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 150)).url });
  const entries = await user.list('/userfeeds?limit=150');
  const markAll = (changes: object) => Promise.all(entries.map(({ id }) => user.ok('PUT', `/userfeed/${id}`, changes)));
  await markAll({ is_read: true });
  const at = await moment();
  await markAll({ is_read: false });
  const unreadAt = async (time: string) => (await user.ok('GET', `/unread?at=${time}`)).total;
  expect([await unreadAt(at), await unreadAt('2999-01-01T00:00:00Z')]).toEqual([0, 150]);
});

it('marks read only what an earlier list had, with its asOf', async () => {
  const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, 2))];
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const at = await moment();
  feed.publish(posts(1, 3));
  await user.ok('POST', `/source/${id}/refresh`);
  const { asOf } = await user.ok('GET', `/userfeeds?at=${at}`);
  expect(await user.ok('POST', '/userfeeds/read', { asOf })).toMatchObject({ marked: 2 });
});

it('shows the old text of an entry that retention has spared, and no entry that it has pruned', async () => {
  const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, 2))];
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const [kept, pruned] = await user.list('/userfeeds');
  const at = await moment();
  await user.ok('PUT', `/userfeed/${kept.id}`, { labels: ['Keep'] });
  for (const items of [posts(1, 2).map((post) => ({ ...post, content: 'Corrected' })), posts(3, 3)]) {
    feed.publish(items);
    await user.ok('POST', `/source/${id}/refresh`);
  }
  await prune(feedlog, 0);
  expect(await user.list(`/userfeeds?at=${at}`)).toEqual([kept]);
  expect((await user.get(`/userfeed/${pruned.id}?at=${at}`)).status).toBe(404);
});

it('refuses a search of the past, comments of the past, and what is not a time', async () => {
  const user = await feedlog.user();
  const at = `at=${await moment()}`;
  const paths = [`/userfeeds?q=word&${at}`, `/feed/10000001?${at}`, '/unread?at=yesterday'];
  const refusals = await Promise.all(paths.map((path) => user.get(path)));
  expect(refusals.map(({ status, body }) => `${status} ${body.detail}`)).toEqual([
    expect.stringMatching(/^400 q: cannot be combined with at/),
    expect.stringMatching(/^400 at: is not a known field/),
    expect.stringMatching(/^400 at: must be a time/),
  ]);
});
