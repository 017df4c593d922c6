import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkpoint } from '../../src/platform/projections/runner/checkpoints.js';
import { idle } from '../faults/support/audit.js';
import { describeWithEventStore, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { importEnded, starredItems } from '../support/imports.js';
import { Load } from '../support/generators/load.js';
import { afterTest } from '../support/databases/logs.js';
import { freePort, Mongod } from '../support/databases/mongod.js';
import { listen } from '../support/clients/change-listener.js';
import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { Hub } from '../support/hub.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { ended, eventTypes, gated, receiver, scrape } from '../support/scraping.js';
import { crawled, crawlEnded, endless, redirect, Site, stallCrawl } from '../support/site.js';
import { until } from '../support/until.js';

describeWithEventStore('processes that share an EventStoreDB and a replica set', () => {
  const mongod = new Mongod('set');
  const publisher = Publisher.forTests();
  const siteWith = Site.forTests();
  const [both, api, worker] = ['api,worker', 'api', 'worker'].map((ROLES) => new Feedlog({ ROLES })) as [
    Feedlog,
    Feedlog,
    Feedlog,
  ];
  const shared: Record<string, string> = {
    ...newLogSettings(),
    OPERATOR_TOKEN_FILE: join(both.dataDir, 'shared.token'),
  };
  const on = (node: Feedlog, { token }: Pick<User, 'token'>) => node.anonymous.as(token!);

  /** Of all but the search index, of which each API node has its own. */
  async function leaders() {
    const rows = await mongod.use((database) => database.collection<Checkpoint>('checkpoints').find().toArray());
    return rows.filter(({ _id }) => !_id.includes('@')).map(({ leader }) => leader);
  }

  beforeAll(async () => {
    shared.MONGODB_URI = (await mongod.start()).uri();
    for (const node of [both, api, worker]) node.settings.PORT = String(await freePort());
    shared.PUBLIC_URL = `http://127.0.0.1:${api.settings.PORT}`;
    for (const node of [both, api, worker]) Object.assign(node.settings, shared);
    await Promise.all([both.start(), api.start()]);
    await worker.start();
  }, 120_000);

  afterAll(async () => {
    await Promise.all([both, api, worker].map((node) => node.destroy())).finally(() => mongod.destroy());
  });

  it("share the operator's token, and a worker serves no API", async () => {
    await on(api, both.operator).ok('GET', '/admin/projections');
    expect((await on(worker, both.operator).get('/admin/projections')).body.detail).toContain('worker');
  });

  it('tell a listener on one node of a change on another, and end its stream at a logout there', async () => {
    const user = await api.user();
    const feed = publisher.feed(posts(1, 1));
    const source = await user.ok('POST', '/source', { url: feed.url });
    const listener = await listen(user);
    feed.publish(posts(1, 2));
    await listener.hears(() => on(both, user).ok('POST', `/source/${source.id}/refresh`));
    expect(await user.list('/userfeeds')).toHaveLength(2);
    await on(both, user).ok('DELETE', '/token');
    await listener.ended;
  });

  it("measure a watched page's change on one node from the text that another recorded", async () => {
    const user = await api.user();
    const page = publisher.page('<title>Kettle</title><p>$20</p>');
    const { id } = await user.ok('POST', '/source', { url: page.url, kind: 'page' });
    page.body = '<title>Kettle</title><p>$18</p>';
    await Promise.all([both, api].map((node) => on(node, user).ok('POST', `/source/${id}/refresh`)));
    expect(await user.list('/userfeeds')).toMatchObject([{ title: 'Kettle: $20 → $18' }]);
  });

  it('answer a scrape that waits on a node which does no work itself', async () => {
    const body = { url: publisher.page('<p>A few words').url, stages: [] };
    const task = await (await api.user()).ok('POST', '/scrape', body, { prefer: 'wait=60' });
    expect(task).toMatchObject({ status: 'completed', data: { content: { text: 'A few words' } } });
  });

  it("subscribe at a hub once, and pass its push on one node to another's listener", async () => {
    const [user, hub] = [await both.user('pushed'), new Hub(publisher)];
    const feed = hub.feed(posts(1, 1));
    const source = await user.ok('POST', '/source', { url: feed.url });
    const request = await hub.next();
    expect(await request.verify()).toBe('echoed');
    const listener = await listen(user);
    await listener.hears(() => request.deliver(rss(posts(2, 2))));
    expect([(await user.list('/userfeeds')).length, feed.requests.length, hub.requests]).toEqual([2, 1, []]);
    listener.close();
    await on(api, user).ok('PUT', `/source/${source.id}`, { paused: true });
    expect(await (await hub.next()).verify({ 'hub.mode': 'unsubscribe' })).toBe('echoed');
  });

  it("obey a source's controls that were set on another node", async () => {
    const user = await both.user('controlling');
    const [old, moved] = [publisher.feed(posts(1, 2)), publisher.feed(posts(2, 3))];
    const path = `/source/${(await user.ok('POST', '/source', { url: old.url })).id}`;
    await on(api, user).ok('PUT', path, { url: moved.url, cookie: 'a=1', userAgent: 'Mine/1' });
    moved.publish(posts(2, 4));
    await user.ok('POST', `${path}/refresh`);
    expect(moved.requests.at(-1)).toMatchObject({ cookie: 'a=1', 'user-agent': 'Mine/1' });
    expect(await user.list('/userfeeds')).toHaveLength(4);
    await on(api, user).ok('PUT', path, { paused: true });
    expect((await user.send('POST', `${path}/refresh`)).status).toBe(409);
  });

  it("run a user's rules once, whichever nodes are asked, and call a webhook once", async () => {
    const user = await api.user('ruling');
    const [feed, hook] = [publisher.feed(posts(1, 1)), receiver(publisher.page(''))];
    const source = await user.ok('POST', '/source', { url: feed.url });
    await on(both, user).ok('POST', '/rules', { q: 'title:2', actions: { read: true, webhook: hook.url } });
    feed.publish(posts(1, 3));
    await user.ok('POST', `/source/${source.id}/refresh`);
    const counts = [api, both].map((node) =>
      until(async () => {
        const { total } = await on(node, user).ok('GET', '/unread');
        return total > 1 && total;
      }),
    );
    expect(await Promise.all(counts)).toEqual([2, 2]);
    const events = (type: string) => both.operator.list(`/admin/events?type=${type}`);
    await until(async () => (await events('RuleWebhookEnded')).length > 0);
    expect([(await events('RulesRan')).length, hook.bodies.length]).toEqual([1, 1]);
  });

  it('preview, apply and undo a rule on different nodes, and show on each what the user saw before', async () => {
    const user = await api.user('applying');
    const other = on(both, user);
    await user.ok('POST', '/source', { url: publisher.feed(posts(1, 3)).url });
    const rule = { name: 'Odd', q: 'title:1 OR title:3', actions: { read: true, label: 'Odd' } };
    expect((await other.ok('POST', '/rules/preview', rule)).matched).toBe(2);
    const { id } = await user.ok('POST', '/rules', rule);
    const { operation } = await other.ok('POST', `/rules/${id}/apply`);
    const marked = await user.list('/userfeeds?label=Odd&is_read=true');
    expect(marked).toMatchObject([{ title: 'Post 3' }, { title: 'Post 1' }]);
    const { at, data } = (await user.list(`/userfeed/${marked[0].id}/history`)).at(-1);
    expect(data).toMatchObject({ rule: id, ruleName: 'Odd' });

    await user.ok('POST', `/operations/${operation}/undo`);
    expect([await other.list('/labels'), (await other.ok('GET', '/unread')).total]).toEqual([[], 3]);
    for (const client of [user, other]) expect(await client.list(`/userfeeds?label=Odd&at=${at}`)).toEqual(marked);
  });

  it('agree on duplicates, and mark one as read that another node has fetched', async () => {
    const user = await api.user('doubling');
    const [first, second] = [publisher.feed(posts(1, 1)), publisher.feed([])];
    await user.ok('POST', '/source', { url: first.url });
    const { id } = await user.ok('POST', '/source', { url: second.url });
    const [original] = await user.list('/userfeeds');
    await user.ok('PUT', '/user/settings', { duplicates: 'read' });
    second.publish(posts(1, 2));
    await on(both, user).ok('POST', `/source/${id}/refresh`);
    for (const node of [api, both]) {
      expect(await on(node, user).list(`/feed/${id}`)).toMatchObject([
        { title: 'Post 2', is_read: false, duplicateOf: null },
        { title: 'Post 1', is_read: true, duplicateOf: original.id },
      ]);
    }
  });

  it('keep a private comment from others on every node, and give a share one ETag', async () => {
    const [user, neighbour] = [await api.user('noting'), await both.user('neighbour')];
    const { url } = publisher.feed(posts(1, 2));
    for (const each of [user, neighbour]) await each.ok('POST', '/source', { url });
    const [{ id }] = await user.list('/userfeeds');
    const note = await user.ok('POST', '/comment', { feed: id, message: 'A note', private: true });
    expect([await on(both, user).list(`/feed/${id}`), await neighbour.list(`/feed/${id}`)]).toEqual([[note], []]);

    const share = `/shared.atom${new URL((await user.ok('POST', '/shares', { name: 'New', is_read: false })).url).search}`;
    const validator = { 'if-none-match': (await api.anonymous.get(share)).headers.get('etag')! };
    expect((await both.anonymous.get(share, validator)).status).toBe(304);
    await user.ok('POST', '/userfeeds/read', { q: 'title:1' });
    expect((await both.anonymous.get(share, validator)).status).toBe(200);
  });

  it("act no second time after a rebuild, and forget an erased account's things on every node", async () => {
    const user = await api.user('rebuilding');
    const hook = receiver(publisher.page(''));
    await user.ok('POST', '/rules', { actions: { star: true, label: 'Unmistakable', webhook: hook.url } });
    await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
    const { url } = await user.ok('POST', '/shares', { name: 'Unmistakable' });
    await idle(both);
    const [{ id }] = await user.list('/userfeeds?is_starred=true');
    const entry = await user.ok('PUT', `/userfeed/${id}`, { is_starred: false });
    for (const { name } of await both.operator.list('/admin/projections'))
      await both.operator.ok('POST', `/admin/projections/${name}/rebuild`);
    await idle(both);
    for (const node of [api, both]) expect(await on(node, user).list('/userfeeds?label=Unmistakable')).toEqual([entry]);
    expect(hook.bodies).toHaveLength(1);

    const listener = await listen(user);
    await on(both, user).ok('DELETE', '/user', { password: PASSWORD });
    await listener.ended;
    for (const node of [api, both])
      expect((await node.anonymous.get(`/shared.atom${new URL(url).search}`)).status).toBe(404);
    await until(async () => !(await api.logText()).includes('Unmistakable'));
  }, 150_000);

  it("take a web reader's session and its signed media addresses on any node", async () => {
    const { username } = await api.user('browsing');
    const page = { 'feedlog-client': 'web' };
    const signedIn = await api.anonymous.send('POST', '/session', { username, password: PASSWORD }, page);
    const headers = { ...page, cookie: signedIn.headers.get('set-cookie')!.split(';')[0]! };
    const { urls } = await api.anonymous.ok(
      'POST',
      '/media',
      { urls: [publisher.page('GIF89a', '/a.gif').url] },
      headers,
    );
    expect((await both.anonymous.get(`/${urls[0]}`, headers)).text).toBe('GIF89a');
    await both.anonymous.ok('DELETE', '/session', undefined, headers);
    expect((await api.anonymous.get(`/${urls[0]}`, headers)).status).toBe(401);
  });

  it("follow an import that another node runs, and end a share there with its owner's access", async () => {
    const user = await api.user('moving');
    const feed = publisher.feed(posts(2, 2));
    const stars = posts(1, 2).map(({ guid, title }) => ({ guid, title, origin: { streamId: `feed/${feed.url}` } }));
    for (const file of [opml([outline(feed.url)]), starredItems(stars)]) {
      const started = await user.ok('POST', '/import/file', file);
      expect(await importEnded(on(both, user), started)).toMatchObject({ status: 'completed', skipped: [] });
    }
    const starred = await on(both, user).list('/userfeeds?is_starred=true');
    expect(Object.fromEntries(starred.map(({ title, source }) => [title, source]))).toEqual({
      'Post 1': null,
      'Post 2': expect.any(String),
    });

    const { id, url } = await user.ok('POST', '/shares', { name: 'Stars', is_starred: true });
    const status = async () => (await both.anonymous.get(`/shared.atom${new URL(url).search}`)).status;
    for (const disabled of [true, false]) {
      await on(api, both.operator).ok('PUT', `/admin/users/${user.id}`, { disabled });
      expect(await status()).toBe(disabled ? 404 : 200);
    }
    await user.ok('DELETE', `/shares/${id}`);
    expect(await status()).toBe(404);
  });

  it('show a write on one node in the next read on another', async () => {
    const user = await api.user();
    const feed = publisher.feed(posts(1, 1));
    const source = await on(both, user).ok('POST', '/source', { url: feed.url });
    const client = new OfflineClient(user);
    for (let n = 2; n <= 20; n++) {
      const [writer, reader] = n % 2 ? [on(both, user), on(api, user)] : [on(api, user), on(both, user)];
      feed.publish(posts(1, n));
      await writer.ok('POST', `/source/${source.id}/refresh`);
      const [entry] = await reader.list('/userfeeds');
      expect(await reader.list(`/userfeeds?q=post+${n}`)).toContainEqual({ ...entry, title: `Post ${n}` });
      await writer.ok('PUT', `/userfeed/${entry.id}`, { is_read: true, labels: ['Seen'] });
      expect((await reader.ok('GET', '/unread')).total).toBe(1);
      expect(await reader.list('/labels')).toEqual([{ name: 'Seen', entries: n - 1, unread: 0 }]);
      expect((await reader.ok('GET', `/unread?at=${entry.discoveredAt}`)).total).toBe(2);
      const comment = await writer.ok('POST', '/comment', { feed: entry.id, message: `On ${n}` });
      expect(await reader.list(`/feed/${entry.id}`)).toEqual([comment]);
      client.user = reader;
      expect(await client.catchUp(1)).toEqual(await readAfresh(writer));
    }
  });

  it('refuse a token on every node once one has revoked it', async () => {
    const user = await both.user('leaving');
    const key = await user.ok('POST', '/apikeys', { name: 'script' });
    for (const [caller, path] of [
      [key, `/apikeys/${key.id}`],
      [user, '/token'],
    ]) {
      await on(api, caller).ok('GET', '/unread');
      await user.ok('DELETE', path);
      expect((await on(api, caller).get('/unread')).status).toBe(401);
    }
  });

  it('give a name to one of those who ask for it on different nodes at once', async () => {
    const outcomes = await Promise.allSettled([both, api, both, api].map((node) => node.user('wanted')));
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  it('fetch no feed twice', async () => {
    const feeds = Array.from({ length: 60 }, () => publisher.feed([]));
    // Slow answers leave rows waiting, so that both workers have some to claim.
    for (const feed of feeds) {
      feed.publish(posts(1, 2));
      feed.handler = (_, response) => void sleep(100).then(() => response.end(feed.body));
    }
    const users = [await both.user('first'), await api.user('second')];
    await Promise.all(users.map((user) => user.ok('POST', '/opml', opml(feeds.map(({ url }) => outline(url))))));
    for (const user of users) await until(async () => (await user.ok('GET', '/unread')).total === 120);
    expect(feeds.map(({ requests }) => requests.length)).toEqual(feeds.map(() => 1));
  });

  it('fetch no page of a crawl twice, and stop one that is cancelled on another node', async () => {
    const user = await api.user('crawling');
    // Two redirects lead to each page, and may be followed on different nodes at once.
    const site = await siteWith((path) => {
      const [, target] = /^\/[ab](\/\d+)$/.exec(path) ?? [];
      return target ? redirect(target) : endless(path)?.flatMap((link) => [`/a${link}`, `/b${link}`]);
    });
    const { path, view } = await crawled(user, site.origin, { maxDepth: 2 });
    expect(view).toMatchObject({ status: 'completed', completed: 7, failed: 0, skipped: 6 });
    expect([site.fetched.length, new Set(site.fetched).size]).toEqual([19, 19]);
    expect(await on(both, user).ok('GET', path)).toEqual(view);

    const stalled = await stallCrawl(user, await siteWith({}));
    await on(both, user).ok('DELETE', stalled.path.replace('/crawl', '/v2/crawl'));
    await until(() => stalled.held.size === 0);
    expect(await user.ok('GET', stalled.path)).toMatchObject({ status: 'cancelled', completed: 7 });
  });

  it('refuse a process that has another MongoDB, or an embedded log', async () => {
    const [otherMongo, otherLog] = [{ MONGODB_URI: mongod.uri('other') }, { EVENTSTORE_URL: '' }].map((settings) => {
      const node = new Feedlog({ ...shared, ...settings });
      afterTest(() => node.destroy());
      return node;
    });
    await expect(otherMongo!.start()).rejects.toThrow('must share one MongoDB');
    await expect(otherLog!.start()).rejects.toThrow('an embedded log serves one process only');
  });

  it('take over the projections and tasks of a node that is killed under load, and lose and double nothing', async () => {
    // With the other worker gone, all the work is on the node that will be killed.
    await worker.stop();
    const leader = await until(async () => {
      const [only, ...others] = new Set(await leaders());
      return others.length === 0 && only;
    });
    const [user, page, hook] = [await api.user('scraping'), gated(publisher), receiver(publisher.page(''))];
    const task = await scrape(user, page.url, { stages: ['seoKeywords'], webhook: hook.url });
    await until(() => page.requests.length > 0);
    const site = await siteWith({});
    const crawl = await stallCrawl(user, site, { limit: 30 });
    const finished = site.fetched.filter((path) => Number(path.slice(1)) < 7);
    const [load] = await Promise.all([new Load([api, both]).start(publisher), worker.start()]);

    await both.stop('SIGKILL');
    const asked = page.requests.length;
    await until(async () => page.requests.length > asked && !(await leaders()).includes(leader), 30_000);
    page.open();
    expect((await ended(user, task)).status).toBe('completed');
    crawl.open();
    expect(await crawlEnded(user, crawl.path)).toMatchObject({ status: 'completed', completed: 30 });
    expect(site.fetched.filter((path) => finished.includes(path))).toEqual(finished);
    await load.goesOn();
    await load.verify(api);
    await until(async () => (await eventTypes(user, task)).includes('WebhookDelivered'));
    expect(hook.bodies).toHaveLength(1);
  }, 150_000);
});
