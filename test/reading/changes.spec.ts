import fc from 'fast-check';
import { Feedlog } from '../support/feedlog.js';
import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { type Item, posts, Publisher } from '../support/publisher.js';
import { article, gated } from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const NOTHING = {
  removed: { categories: [], sources: [], entries: [] },
  categories: [],
  sources: [],
  entries: [],
  flags: [],
  cursor: expect.any(String),
  more: false,
};

/** A user with one source of three entries, and a client that has caught up. `ids` are oldest first. */
async function setUp(credentials = {}) {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, 3));
  const source = await user.ok('POST', '/source', { url: feed.url, ...credentials });
  const client = new OfflineClient(user);
  const ids = Object.keys((await client.catchUp()).entries);
  const publish = (items: Item[], title?: string) => {
    feed.publish(items, title);
    return user.ok('POST', `/source/${source.id}/refresh`);
  };
  return { user, source, client, ids, publish };
}

it('skips all that exists for the cursor `now`, and goes on from there', async () => {
  const { user, publish } = await setUp();
  const start = await user.ok('GET', '/changes?cursor=now');
  expect(start).toEqual(NOTHING);
  await publish(posts(1, 4));
  expect((await user.ok('GET', `/changes?cursor=${start.cursor}`)).entries).toMatchObject([{ title: 'Post 4' }]);
});

it('gives just what changed, and the same cursor when that is nothing', async () => {
  const { user, source, client, ids, publish } = await setUp();
  const { cursor } = client;
  await publish(posts(1, 3));
  await (await setUp()).publish(posts(1, 4));
  expect(await client.pull()).toEqual({ ...NOTHING, cursor });

  await publish([...posts(2, 4), { ...posts(1, 1)[0]!, title: 'Édité' }]);
  await user.ok('PUT', `/userfeed/${ids[1]}`, { is_starred: true });
  expect(await client.pull()).toEqual({
    ...NOTHING,
    entries: [await user.ok('GET', `/userfeed/${ids[0]}`), expect.objectContaining({ title: 'Post 4' })],
    flags: [{ id: ids[1], source: source.id, is_read: false, is_starred: true, is_bookmarked: false, labels: [] }],
  });

  await user.ok('DELETE', `/source/${source.id}`);
  expect(await client.pull()).toMatchObject({
    removed: { sources: [source.id], entries: [] },
    entries: [{ id: ids[1], source: null }],
  });
  await user.ok('PUT', `/userfeed/${ids[1]}`, { is_starred: false });
  expect(await client.pull()).toEqual({ ...NOTHING, removed: { ...NOTHING.removed, entries: [ids[1]] } });
});

it('counts a saved page as new, and its text and stages as edits', async () => {
  const { user, client } = await setUp();
  const page = gated(publisher);
  const { id } = await user.ok('POST', '/userfeeds', { url: page.url, stages: ['sentimentAnalysis'] });
  expect((await client.catchUp()).entries[id]).toMatchObject({ source: null, is_bookmarked: true, content: '' });
  page.open();
  const done = await until(async () => {
    const entry = await user.ok('GET', `/userfeed/${id}`);
    return entry.processing?.status === 'completed' && entry;
  });
  expect(await client.pull()).toEqual({ ...NOTHING, entries: [done] });
});

it('answers a cursor again when the answer was lost, and can leave content out', async () => {
  const { user, client, publish } = await setUp();
  await publish(posts(1, 4));
  const path = `/changes?cursor=${client.cursor}`;
  // On a log that others write to, the cursor moves on between two answers.
  expect(await user.ok('GET', path)).toEqual({ ...(await client.pull()), cursor: expect.any(String) });
  expect((await user.ok('GET', `${path}&content=false`)).entries).toMatchObject([{ title: 'Post 4', content: null }]);
});

it('ends a page early when its entries are huge, and misses none [slow]', async () => {
  const { client, publish } = await setUp();
  const content = `<p>${'word '.repeat(70_000)}</p>`;
  for (const from of [4, 39, 74]) await publish(posts(from, from + 34).map((item) => ({ ...item, content })));
  const [first, second] = [await client.pull(), await client.pull()];
  expect([first.more, second.more]).toEqual([true, false]);
  expect(Object.keys(client.copy.entries)).toHaveLength(108);
});

it('keeps a cursor whose last change was in a private feed that is then erased', async () => {
  const { user, source, client, publish } = await setUp({ username: 'ada', password: 'a feed password' });
  await publish(posts(1, 4));
  await client.catchUp();
  await user.ok('DELETE', `/source/${source.id}`);
  await until(async () => !(await feedlog.logText()).includes('a feed password'));
  expect(await client.catchUp()).toEqual({ categories: {}, sources: {}, entries: {} });
});

it("refuses a malformed cursor, and another user's", async () => {
  const [mine, theirs] = [await setUp(), await setUp()];
  const { asOf } = await mine.user.ok('GET', '/userfeeds');
  for (const cursor of ['junk', asOf, mine.client.cursor.slice(0, -5), 'x'.repeat(2000)]) {
    const { body } = await mine.user.get(`/changes?cursor=${cursor}`);
    expect(body).toMatchObject({ status: 400, detail: expect.stringMatching(/^cursor: /) });
  }
  expect((await mine.user.get(`/changes?cursor=${theirs.client.cursor}`)).status).toBe(410);
  expect((await feedlog.anonymous.get('/changes')).status).toBe(401);
});

it('is in OpenAPI', async () => {
  const { paths } = await feedlog.anonymous.ok('GET', '/openapi.json');
  expect(Object.keys(paths['/changes'].get.responses)).toEqual(expect.arrayContaining(['200', '400', '410']));
});

/** A user and three feeds, one of them private, with all that can happen to them. `a` and `b` choose among what there is. */
async function world() {
  const user = await feedlog.user();
  const client = new OfflineClient(user);
  const feeds = [0, 1, 2].map(() => ({
    page: publisher.feed(posts(1, 3)),
    items: posts(1, 3),
    last: 3,
    title: 'Feed',
  }));
  const sources = new Map<number, string>();
  const [categories, operations, entries] = [[] as number[], [] as string[], new Set<string>()];
  const pick = <T>(from: Iterable<T>, n: number) => [...from][n % [...from].length];

  /** A step may name what has since gone. */
  const attempt = async (method: string, path: string, body?: unknown) => {
    const answer = await user.send(method, path, body);
    expect([200, 201, 202, 204, 404, 409]).toContain(answer.status);
    return answer.status < 300 ? answer.body : undefined;
  };
  const poll = async (a: number, change: (feed: (typeof feeds)[number]) => unknown) => {
    const feed = feeds[a % 3]!;
    feed.page.status = 200;
    change(feed);
    feed.page.publish(feed.items, feed.title);
    await attempt('POST', `/source/${sources.get(a % 3)}/refresh`);
    feed.page.status = 200;
  };
  const flag = (name: string, to: boolean) => async (a: number) => {
    const having = await user.list(`/userfeeds?content=false&${name}=${!to}`);
    for (const { id } of having) entries.add(id);
    await attempt('PUT', `/userfeed/${pick(having, a)?.id}`, { [name]: to });
  };
  /** The client also sees the entry while it is being processed. */
  const scrape = async (path: string, body: object) => {
    const { id } = (await attempt('POST', path, { ...body, stages: ['sentimentAnalysis'] })) ?? {};
    await client.pull(2);
    if (id)
      await until(async () => /completed|failed/.test((await user.ok('GET', `/userfeed/${id}`)).processing?.status));
  };
  const steps: Record<string, (a: number, b: number) => Promise<unknown>> = {
    pull: (a) => client.pull(1 + (a % 4)),
    async subscribeOrLeave(a) {
      const known = sources.get(a % 3);
      if (sources.delete(a % 3)) return user.ok('DELETE', `/source/${known}`);
      const login = a % 3 === 2 ? { username: 'ada', password: 'secret' } : {};
      sources.set(a % 3, (await user.ok('POST', '/source', { url: feeds[a % 3]!.page.url, ...login })).id);
    },
    publish: (a, b) =>
      poll(
        a,
        (feed) => (feed.items = [...posts(feed.last + 1, (feed.last += 1 + (b % 3))), ...feed.items].slice(0, 4)),
      ),
    edit: (a, b) => poll(a, (feed) => (pick(feed.items, b)!.content = `<p>Edit ${b}</p>`)),
    retitle: (a, b) => poll(a, (feed) => (feed.title = `Feed ${b}`)),
    fail: (a) => poll(a, (feed) => (feed.page.status = 404)),
    arrange: (a, b) =>
      attempt('PUT', `/source/${sources.get(a % 3)}`, {
        name: b % 2 ? `Name ${b}` : null,
        category: pick(categories, b),
      }),
    addCategory: async (a) => categories.push((await attempt('POST', '/category', { name: `New ${a}` }))?.id ?? 1),
    renameCategory: (a, b) => attempt('PUT', `/category/${pick(categories, a) ?? 1}`, { name: `Ré ${b}` }),
    deleteCategory: (a) => attempt('DELETE', `/category/${pick(categories, a) ?? 1}`),
    read: flag('is_read', true),
    star: flag('is_starred', true),
    unstar: flag('is_starred', false),
    bookmark: flag('is_bookmarked', true),
    unbookmark: flag('is_bookmarked', false),
    label: (a, b) => attempt('PUT', `/userfeed/${pick(entries, a)}`, { labels: ['x', 'y'].slice(b % 3) }),
    renameLabel: (a) => attempt('PUT', `/labels/${pick(['x', 'y'], a)}`, { name: 'z' }),
    deleteLabel: (a) => attempt('DELETE', `/labels/${pick(['x', 'y', 'z'], a)}`),
    unreadAny: (a) => attempt('PUT', `/userfeed/${pick(entries, a)}`, { is_read: false }),
    process: async (a) => scrape(`/userfeed/${pick(await user.list('/userfeeds'), a)?.id}/process`, {}),
    save: (a) => scrape('/userfeeds', { url: `${publisher.origin}/posts/post-${1 + (a % 3)}` }),
    readAll: async () => operations.push((await user.ok('POST', '/userfeeds/read', {})).operation),
    undo: (a) => attempt('POST', `/operations/${pick(operations, a)}/undo`),
    compare: async (a) => expect(await client.catchUp(2 + (a % 9))).toEqual(await readAfresh(user)),
  };
  for (const feed of [0, 1, 2]) await steps.subscribeOrLeave!(feed, 0);
  return steps;
}

it('leaves a client that applies the changes equal to one that reads everything afresh [slow]', async () => {
  for (const { guid } of posts(1, 50)) publisher.page(article(), `/posts/${guid}`);
  const often = ['pull', 'pull', 'pull', 'subscribeOrLeave', 'subscribeOrLeave', 'star'];
  const step = fc.tuple(fc.constantFrom(...often, ...Object.keys(await world())), fc.nat(99), fc.nat(99));
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 60, maxLength: 60 })), async (script) => {
      const steps = await world();
      for (const [name, a, b] of script) await steps[name]!(a, b);
      await steps.compare!(0, 0);
    }),
    { seed: 8, numRuns: 8, endOnFailure: true },
  );
}, 240_000);
