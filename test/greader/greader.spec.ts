import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { ALL, appUser, clientLogin, longId, READ, readerApp, STARRED } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();
const setUp = () => appUser(feedlog, publisher);
const seconds = () => Math.floor(Date.now() / 1000);

describe('logging in', () => {
  it('gives one token for a password however often, and writes one event', async () => {
    const user = await feedlog.user();
    const { auth } = await readerApp(feedlog, user);
    const log = await feedlog.logText();
    expect((await readerApp(feedlog, user)).auth).toBe(auth);
    expect((await feedlog.logText()).split('LoggedIn').length).toBe(log.split('LoggedIn').length);
    expect(log).not.toContain(auth);
    expect((await user.get('/unread')).status).toBe(200);
  });

  it('gives a token that cannot reset the password, and that a reset ends', async () => {
    const user = await feedlog.user();
    const app = await readerApp(feedlog, user);
    const reset = { username: user.username, password: PASSWORD };
    expect((await user.as(app.auth).send('POST', '/resetpassword', reset)).status).toBe(403);
    await user.ok('POST', '/resetpassword', reset);
    expect((await readerApp(feedlog, user)).auth).not.toBe(app.auth);
    expect((await app.get('user-info')).status).toBe(401);
  });

  it("takes the user's own API key until it is revoked, and nothing else", async () => {
    const [user, other] = [await feedlog.user(), await feedlog.user()];
    const key = await user.ok('POST', '/apikeys', { name: 'Phone' });
    const app = await readerApp(feedlog, user, key.token);
    expect((await app.get('user-info')).body).toMatchObject({ userId: user.id, userName: user.username });
    expect((await clientLogin(feedlog, other.username, key.token)).status).toBe(401);
    expect((await clientLogin(feedlog, user.username, feedlog.operator.token)).status).toBe(401);
    expect((await clientLogin(feedlog, user.username, 'not the password')).status).toBe(401);
    await user.ok('DELETE', `/apikeys/${key.id}`);
    expect((await app.get('user-info')).status).toBe(401);
    expect((await clientLogin(feedlog, user.username, key.token)).status).toBe(401);
  });
});

describe('the requests of', () => {
  it('NetNewsWire sync articles and their states', async () => {
    const { app, ids, stream, listed } = await setUp();
    const T = (await app.get('token')).text;
    expect(await app.ids(`n=1000&output=json&ot=${seconds() - 90 * 86400}&s=${ALL}`)).toEqual(ids);
    expect(await app.ids(`n=1000&output=json&s=${stream}`)).toEqual(ids);
    const items = await app.items(`T=${T}&output=json&${ids.map((id) => `i=${longId(id)}`).join('&')}`);
    expect(items.map(({ id }) => id)).toEqual(ids.map(longId));
    expect(items[0]).toMatchObject({
      title: 'Post 3',
      published: Date.UTC(2020, 0, 1, 3) / 1000,
      summary: { content: '<p>The text of Post 3.</p>' },
      alternate: [{ href: `${publisher.origin}/posts/post-3` }],
      categories: [ALL, 'user/-/label/News'],
      origin: { streamId: stream, title: 'A feed' },
    });
    await app.write('edit-tag', `T=${T}&i=${longId(ids[0]!)}&i=${longId(ids[1]!)}&a=${READ}`);
    await app.write('edit-tag', `T=${T}&i=${longId(ids[1]!)}&r=${READ}`);
    await app.write('edit-tag', `T=${T}&i=${longId(ids[2]!)}&a=${STARRED}`);
    expect(await app.ids(`n=1000&output=json&s=${ALL}&xt=${READ}`)).toEqual(ids.slice(1));
    expect(await app.ids(`n=1000&output=json&s=${STARRED}`)).toEqual([ids[2]]);
    expect(await listed('is_read=true')).toEqual([ids[0]]);
  });

  it('NetNewsWire arrange feeds and folders', async () => {
    const { app, user, stream } = await setUp();
    const quickadd = `T=x&quickadd=${encodeURIComponent(publisher.feed(posts(1, 1), 'Second').url)}`;
    const { streamId, numResults } = (await app.post('subscription/quickadd', quickadd)).body;
    expect(numResults).toBe(1);
    expect((await app.post('subscription/quickadd', quickadd)).body).toMatchObject({ numResults: 0 });
    const added = async () => (await app.subscriptions()).find(({ id }) => id === streamId);
    await app.write('subscription/edit', `T=x&s=${streamId}&ac=edit&a=user/-/label/News`);
    await app.write('subscription/edit', `T=x&s=${streamId}&ac=edit&r=user/-/label/News&a=user/-/label/R%26D%2F1`);
    await app.write('subscription/edit', `T=x&s=${streamId}&ac=edit&t=Zw%C3%B6lf&r=user/-/label/News`);
    await app.write('rename-tag', 'T=x&s=user/-/label/R%26D%2F1&dest=user/-/label/Lab');
    expect(await added()).toMatchObject({ title: 'Zwölf', categories: [{ id: 'user/-/label/Lab', label: 'Lab' }] });
    await app.write('subscription/edit', `T=x&s=${streamId}&ac=edit&r=user/-/label/Lab`);
    expect((await added())!.categories).toEqual([]);
    await app.write('disable-tag', 'T=x&s=user/-/label/Lab');
    await app.write('subscription/edit', `T=x&s=${streamId}&ac=unsubscribe`);
    expect((await app.subscriptions()).map(({ id }) => id)).toEqual([stream]);
    expect(await user.list('/categories')).toMatchObject([{ name: 'News' }]);

    const { url } = publisher.feed(posts(1, 1));
    expect((await app.post('subscription/import', opml([outline(url)]), { 'content-type': 'text/xml' })).status).toBe(
      200,
    );
    expect((await app.get('subscription/export')).text).toContain(url);
  });

  it('Capy Reader add a feed, and decode a bare entry', async () => {
    const { app, user, listed } = await setUp();
    // Versions before August 2025 log in by query string.
    const query = new URLSearchParams({ Email: user.username, Passwd: PASSWORD });
    expect((await feedlog.anonymous.send('POST', `/accounts/ClientLogin?${query}`)).text).toContain(
      `Auth=${app.auth}\n`,
    );
    const bare = publisher.page(
      '<rss><channel><item><description>Text</description><enclosure url="/a"/></item></channel></rss>',
    );
    const form = (fields: Record<string, string>) => `${new URLSearchParams({ ...fields, T: 'token' })}`;
    const { body } = await app.post('subscription/quickadd?output=json', form({ quickadd: bare.url }));
    expect(body).toMatchObject({ numResults: 1, query: bare.url });
    await app.write('subscription/edit', form({ s: body.streamId, ac: 'edit', a: 'user/-/label/A b', t: 'Bare' }));
    expect(await app.subscriptions()).toMatchObject([{}, { title: 'Bare', categories: [{ label: 'A b' }] }]);
    const ids = (stream: string) => app.ids(`s=${encodeURIComponent(stream)}&n=10000&output=json`);
    const [id] = await ids(body.streamId);
    expect(await app.items(form({ i: longId(id!) }), '?output=json')).toMatchObject([
      { enclosure: [{ href: `${publisher.origin}/a` }] },
    ]);
    for (const a of [STARRED, READ]) await app.write('edit-tag?output=json', form({ i: longId(id!), a }));
    expect([await ids(STARRED), await ids(READ), await listed('is_starred=true')]).toEqual([[id], [id], [id]]);
  });

  it('Fluent Reader check their login, and mark by decimal id', async () => {
    const { app, ids } = await setUp();
    expect((await app.get('user-info')).status).toBe(200);
    const type = { 'content-type': 'application/x-www-form-urlencoded;charset=UTF-8' };
    for (const form of [`i=${ids[0]}&i=${ids[1]}&a=${READ}`, `i=${ids[2]}&a=${STARRED}`])
      expect((await app.post('edit-tag', `${new URLSearchParams(form)}`, type)).status).toBe(200);
    expect(await app.ids(`output=json&s=${ALL}&xt=${READ}&n=1000`)).toEqual([ids[2]]);
    expect(await app.ids(`output=json&s=${STARRED}&n=1000`)).toEqual([ids[2]]);
  });

  it('Fluent Reader find what arrived since their last item, however old its date or its feed', async () => {
    const older = await setUp();
    const { app, user, feed, refresh, stream, listed } = await setUp();
    const [last] = (await app.stream('?output=json&n=250')).items;
    const ot = seconds() + 1;
    await until(() => seconds() >= ot);
    feed.publish([{ guid: 'Backdated', date: new Date('2001-01-01') }, ...posts(1, 3)]);
    await refresh();
    await user.ok('POST', '/source', { url: older.feed.url });
    const titles = ['Post 3', 'Post 2', 'Post 1', 'Backdated'];
    expect((await app.stream(`?output=json&n=250&ot=${ot}`)).items.map(({ title }) => title)).toEqual(titles);
    expect((await app.stream('?output=json&n=250')).items[4]).toEqual(last);
    expect(await app.ids(`nt=${ot - 1}`)).toHaveLength(3);
    await app.write('mark-all-as-read', `s=${encodeURIComponent(stream)}`);
    expect(await listed('is_read=false')).toEqual(older.ids);
  });

  it('RSS Guard list folders, and page streams named in the path', async () => {
    const { app, ids, stream } = await setUp();
    expect((await app.get('tag/list?output=json')).body.tags).toContainEqual(
      expect.objectContaining({ id: 'user/-/label/News', type: 'folder' }),
    );
    expect(await app.ids(`output=json&n=200000&s=${encodeURIComponent(ALL)}&xt=${READ}`)).toEqual(ids);
    const path = `/${encodeURIComponent(stream)}?output=json&n=2`;
    const first = await app.stream(path);
    const rest = await app.stream(`${path}&c=${first.continuation}`);
    expect(rest.continuation).toBeUndefined();
    const form = ids.map((id) => `i=${encodeURIComponent(longId(id))}`).join('&');
    expect([...first.items, ...rest.items]).toEqual(await app.items(form, '?output=json&n=200000'));
  });

  it('RSS Guard mark items, and edit feeds by query string', async () => {
    const { app, ids, stream, listed } = await setUp();
    await app.write('edit-tag', `a=${READ}&i=${longId(ids[0]!)}&i=${longId(ids[1]!)}`);
    expect(await listed('is_read=false')).toEqual([ids[2]]);
    const news = encodeURIComponent('user/-/label/News');
    const { url } = publisher.feed(posts(1, 1));
    await app.write(`subscription/edit?ac=subscribe&s=feed/${url}&t=Second&a=${news}`, 'T=');
    await app.write(`subscription/edit?ac=edit&s=${stream}&t=First&r=${news}`, 'T=');
    expect(await app.subscriptions()).toMatchObject([
      { title: 'First', categories: [] },
      { title: 'Second', categories: [{ label: 'News' }] },
    ]);
    await app.write(`subscription/edit?ac=unsubscribe&s=${stream}`, 'T=');
    expect(await app.subscriptions()).toHaveLength(1);
  });
});

describe('streams', () => {
  it('are named in every spelling, filtered and paged in both orders', async () => {
    const { app, user, ids, feed, stream } = await setUp();
    await app.write(
      'edit-tag',
      `i=${ids[0]}&a=user/${user.id}/state/com.google/read&a=user/-/state/com.google/unknown&T=junk`,
    );
    await app.write('edit-tag', `i=tag:google.com,2005:reader/item/${BigInt(ids[1]!).toString(16)}&a=${STARRED}`);
    expect(await app.items(`i=${longId(ids[2]!).slice(-16)}`)).toMatchObject([{ title: 'Post 1' }]);
    for (const name of [ALL, stream, `feed/${feed.url}`, `user/${user.id}/label/News`]) {
      expect(await app.ids(`n=1&s=${encodeURIComponent(name)}`)).toEqual(ids);
      expect((await app.stream(`/${name}`)).items).toHaveLength(3);
    }
    expect(await app.ids('n=2&r=o')).toEqual(ids.toReversed());
    expect(await app.ids(`it=${STARRED}`)).toEqual([ids[1]]);
    expect(await app.ids(`s=${READ}`)).toEqual([ids[0]]);
    expect(await app.ids(`xt=${READ}&xt=${STARRED}`)).toEqual([ids[2]]);
    expect(await app.ids(`s=${READ}&xt=${READ}`)).toEqual([]);
    expect(await app.ids('s=user/-/state/com.google/broadcast')).toEqual([]);
    const counts = [ALL, 'user/-/label/News', stream].map((id) => ({ id, count: 2 }));
    expect((await app.get('unread-count')).body.unreadcounts).toMatchObject(counts);
  });

  it('are marked read up to a time, in seconds or microseconds', async () => {
    const { app, feed, refresh, listed } = await setUp();
    const [newest] = (await app.stream('')).items;
    feed.publish(posts(1, 4));
    await refresh();
    await app.write('mark-all-as-read', `s=${ALL}&ts=${seconds() - 60}`);
    await app.write('mark-all-as-read', `s=${STARRED}`);
    expect(await listed('is_read=false')).toHaveLength(4);
    await app.write('mark-all-as-read', `s=user/-/label/News&ts=${newest!.crawlTimeMsec}000`);
    expect(await listed('is_read=false')).toHaveLength(1);
    await app.write('mark-all-as-read', `s=${ALL}&ts=${seconds()}`);
    expect(await listed('is_read=false')).toEqual([]);
  });

  it('keep a starred item whose source is gone', async () => {
    const { app, ids, feed } = await setUp();
    await app.write('edit-tag', `i=${ids[0]}&a=${STARRED}`);
    await app.write('subscription/edit', `ac=unsubscribe&s=feed/${feed.url}`);
    expect((await app.stream(`/${STARRED}`)).items).toMatchObject([{ title: 'Post 3' }]);
    await app.write('subscription/edit', `ac=subscribe&s=feed/${feed.url}&t=Again&a=user/-/label/New`);
    expect(await app.subscriptions()).toMatchObject([{ title: 'Again', categories: [{ label: 'New' }] }]);
  });

  it('show and change nothing of another user', async () => {
    const [{ ids, stream, listed }, { app }] = [await setUp(), await setUp()];
    expect(await app.items(`i=${ids[0]}`)).toEqual([]);
    await app.write('edit-tag', `i=${ids[0]}&a=${READ}`);
    expect((await app.get(`stream/contents/${stream}`)).status).toBe(404);
    expect((await app.post('mark-all-as-read', `s=${stream}`)).status).toBe(404);
    expect((await app.post('subscription/edit', `ac=unsubscribe&s=${stream}`)).status).toBe(404);
    expect(await listed('is_read=false')).toEqual(ids);
  });

  it('refuse bad input by name', async () => {
    const { app, stream } = await setUp();
    const answers = {
      n: await app.get('stream/items/ids?n=many'),
      c: await app.get('stream/items/ids?c=junk'),
      s: await app.post('mark-all-as-read', ''),
      'i.0': await app.post('edit-tag', `i=junk&a=${READ}`),
      dest: await app.post('rename-tag', 's=user/-/label/News&dest=Other'),
      'a.0': await app.post('subscription/edit', `ac=edit&s=${stream}&a=user/-/label/%00`),
    };
    for (const [field, { body }] of Object.entries(answers))
      expect(body).toMatchObject({ status: 400, detail: expect.stringMatching(`^${field}: `) });
  });
});

it('has its routes in OpenAPI', async () => {
  const { paths } = await feedlog.anonymous.ok('GET', '/openapi.json');
  for (const path of ['/reader/atom/{path}', '/reader/api/0/stream/contents/{path}'])
    expect(paths[path].get.parameters).toContainEqual(expect.objectContaining({ in: 'path', name: 'path' }));
  expect(paths['/reader/api/0/edit-tag'].post.requestBody.content).toHaveProperty([
    'application/x-www-form-urlencoded',
  ]);
});
