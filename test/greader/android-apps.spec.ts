// Replays Read You and Readrops, and checks the other forms in which apps send their calls.
import { z } from 'zod';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { ALL, appUser, FORM, longId, READ, STARRED } from '../support/clients/reader-app.js';
import { article } from '../support/scraping.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const UNREAD = 'user/-/state/com.google/unread';
const FRESHRSS = '/api/greader.php';

/** Adds a starred entry of a former source, and a starred saved page. */
async function userWithSavedEntries() {
  const account = await appUser(feedlog, publisher);
  const { user } = account;
  const former = await user.ok('POST', '/source', {
    url: publisher.feed([{ guid: 'untitled', title: '', content: '' }]).url,
  });
  const [entry] = await user.list(`/feed/${former.id}`);
  const page = await user.ok('POST', '/userfeeds', { url: publisher.page(article()).url });
  const saved: string[] = [page.id, entry.id];
  for (const id of saved) await user.ok('PUT', `/userfeed/${id}`, { is_starred: true });
  await user.ok('DELETE', `/source/${former.id}`);
  return { ...account, saved };
}

async function logIn(base: string, body: URLSearchParams | FormData) {
  const answer = await fetch(`${feedlog.url}${base}/accounts/ClientLogin`, { method: 'POST', body });
  const headers = { authorization: `GoogleLogin auth=${/^Auth=(.+)$/m.exec(await answer.text())![1]}` };
  const api = `${base}/reader/api/0`;
  const T = (await feedlog.anonymous.get(`${api}/token`, headers)).text;
  return {
    get: (path: string) => feedlog.anonymous.ok('GET', `${api}/${path}`, undefined, headers),
    post: (path: string, form: string) =>
      feedlog.anonymous.ok('POST', `${api}/${path}`, `${form}&T=${T}`, { ...headers, ...FORM }),
  };
}

it.each([
  ['Google Reader', '', `s=${READ}`],
  ['FreshRSS', FRESHRSS, `s=${ALL}&it=${READ}`],
])('syncs Read You, with a %s account', async (_, base, readStream) => {
  const { user, ids, saved, listed } = await userWithSavedEntries();
  const login = { output: 'json', Email: user.username, Passwd: PASSWORD, client: 'ReadYou', service: 'reader' };
  const { get, post } = await logIn(base, new URLSearchParams({ ...login, accountType: 'HOSTED_OR_GOOGLE' }));
  expect((await get('user-info?output=json')).userName).toBe(user.username);
  const idsOf = async (query: string): Promise<string[]> =>
    (await get(`stream/items/ids?output=json&${query}&n=10000`)).itemRefs.map(({ id }: { id: string }) => id);

  await post('edit-tag?output=json', `i=${ids[0]}&a=${READ}`);
  const monthAgo = Math.floor(Date.now() / 1000) - 30 * 86_400;
  const lists = await Promise.all([`s=${ALL}&xt=${READ}`, `s=${STARRED}`, `${readStream}&ot=${monthAgo}`].map(idsOf));
  expect(lists).toEqual([ids.slice(1), saved, [ids[0]]]);
  const feeds = z
    .array(z.object({ id: z.string(), url: z.string() }))
    .parse((await get('subscription/list?output=json')).subscriptions)
    .map(({ id }) => id);
  const { items } = await post('stream/items/contents?output=json', `i=${lists.flat().join('&i=')}`);
  expect(items.map(({ id }: { id: string }) => id)).toEqual(lists.flat().map(longId));
  // The app's database has a foreign key from each item to its feed.
  for (const { origin } of items) expect(feeds).toContain(origin.streamId);
  expect((await Promise.all(feeds.map((feed) => idsOf(`s=${feed}`)))).flat()).toEqual([...ids, ...saved]);

  const { url } = publisher.feed(posts(1, 1));
  const { streamId } = await post(`subscription/quickadd?output=json&quickadd=${url}`, `quickadd=${url}`);
  await post('subscription/edit?output=json', `ac=edit&s=${streamId}&a=user/-/label/New&t=Named`);
  expect(await user.list('/source')).toContainEqual(expect.objectContaining({ url, name: 'Named' }));
  await post('subscription/edit?output=json', `ac=unsubscribe&s=${streamId}`);
  expect(await listed()).toEqual(ids);
});

it.each(['/readrops', `/readrops${FRESHRSS}`])('syncs Readrops, at %s', async (base) => {
  const { user, feed, ids, saved, listed } = await userWithSavedEntries();
  const login = new FormData();
  login.set('Email', user.username);
  login.set('Passwd', PASSWORD);
  const { get, post } = await logIn(base, login);
  const filled = z.string().min(1);
  const categories = z.array(z.object({ id: filled })).max(1);
  const feeds = z
    .array(z.object({ id: filled, title: filled, url: filled, categories }))
    .parse((await get('subscription/list?output=json')).subscriptions)
    .map(({ id }) => id);
  const item = z.object({
    id: filled,
    title: filled,
    published: z.int(),
    alternate: z.array(z.object({ href: z.string() })),
    origin: z.object({ streamId: z.enum(feeds) }),
  });
  const itemsOf = async (stream: string) =>
    z
      .array(item)
      .parse((await get(`stream/contents/${stream}`)).items)
      .map(({ id }) => id);
  // The app pads an id's hexadecimal form to the length of its decimal one.
  const idsOf = async (query: string) =>
    z
      .array(z.strictObject({ id: filled }))
      .parse((await get(`stream/items/ids?${query}&n=2500`)).itemRefs)
      .map(({ id }) => `tag:google.com,2005:reader/item/${BigInt(id).toString(16).padStart(id.length, '0')}`);

  expect((await get('tag/list?output=json')).tags).toContainEqual(expect.objectContaining({ type: 'folder' }));
  const unread = await itemsOf(`${ALL}?xt=${READ}&xt=${STARRED}&n=2500`);
  expect(unread).toEqual(ids.map(longId));
  expect(await idsOf(`xt=${READ}&s=${ALL}`)).toEqual(unread);
  expect(await itemsOf(`${STARRED}?n=1000`)).toEqual(saved.map(longId));
  expect(await idsOf(`s=${STARRED}`)).toEqual(saved.map(longId));

  await post('edit-tag', `a=${READ}&i=${unread[0]}`);
  expect(await idsOf(`xt=${UNREAD}&s=${ALL}`)).toEqual([unread[0]]);
  expect(await listed('is_read=true')).toEqual([ids[0]]);
  await post('subscription/edit', `s=feed/${feed.url}&ac=unsubscribe`);
  expect(await listed()).toEqual([]);
});

it('lists saved entries as a subscription that can be marked but not changed, until the last is let go', async () => {
  const { user, app, saved, ids, listed } = await userWithSavedEntries();
  const { id, url } = (await app.subscriptions()).at(-1)!;
  expect((await app.get(new URL(url).pathname)).text).toContain(longId(saved[0]!));
  for (const form of [`ac=unsubscribe&s=${id}`, `ac=edit&t=Mine&s=feed/${url}`]) {
    expect((await app.post('subscription/edit', form)).status).toBe(409);
  }
  await app.write('mark-all-as-read', `s=${id}`);
  expect(await app.ids(`s=${id}&it=${READ}`)).toEqual(saved);
  expect(await listed('is_read=false')).toEqual(ids);
  for (const entry of saved) await user.ok('PUT', `/userfeed/${entry}`, { is_starred: false, is_bookmarked: false });
  expect(await app.subscriptions()).toHaveLength(1);
});

it('filters by the unread state, and refuses a filter or an order that it lacks', async () => {
  const { app, ids, stream } = await appUser(feedlog, publisher);
  await app.write('edit-tag', `i=${ids[0]}&a=${READ}`);
  expect(await app.ids(`it=${UNREAD}`)).toEqual(ids.slice(1));
  expect(await app.ids(`xt=${UNREAD}`)).toEqual([ids[0]]);
  expect(await app.ids(`xt=${UNREAD}&xt=${READ}`)).toEqual([]);
  for (const query of [`xt=${stream}`, 'xt=user/-/label/News', 'r=a']) {
    expect((await app.get(`stream/items/ids?${query}`)).status).toBe(400);
  }
});

it('answers a read that is sent as a POST, and knows the short name of the reading list', async () => {
  const { app, ids } = await appUser(feedlog, publisher);
  for (const path of ['stream/contents', `stream/contents/${ALL}`, 'stream/contents/reading-list']) {
    expect((await app.post(`${path}?r=o`, 'n=1')).body.items).toMatchObject([{ id: longId(ids[2]!) }]);
  }
  for (const path of ['stream/items/ids', 'subscription/list', 'tag/list', 'unread-count', 'user-info', 'token']) {
    expect(await app.post(path)).toMatchObject({ status: 200, text: (await app.get(path)).text });
  }
  expect((await feedlog.anonymous.send('POST', `${FRESHRSS}/reader/api/0/tag/list`)).status).toBe(401);
});
