import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Feedlog, type User } from '../support/feedlog.js';
import { mongoText } from '../support/mongo.js';
import { Publisher } from '../support/publisher.js';
import { ALL, readerApp } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';
import { differences, prune, rebuild, sync, titles } from './support.js';

const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests();

const item = (n: number, day: number, more = {}) => ({
  id: `item-${n}`,
  title: `Post ${n}`,
  url: `${publisher.origin}/posts/${n}`,
  content_html: `<p>About word${n}x.</p>`,
  date_published: new Date(Date.UTC(2020, 0, day)).toISOString(),
  ...more,
});

const jsonFeed = (items: object[]) =>
  JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', title: 'Orchard', description: 'On trees', items });

async function answers(user: User, source: string) {
  const entries = await user.list('/userfeeds');
  const { name, url, description, unread } = await user.ok('GET', source);
  const found = ['word1x', 'word2x', 'word3x', 'corrected', 'quince'].map((q) => titles(user, `/userfeeds?q=${q}`));
  const app = await readerApp(feedlog, user);
  return {
    appIds: await app.ids(`s=${ALL}`),
    appItems: (await app.stream(`/${ALL}`)).items,
    source: { name, url, description, unread },
    entries: await Promise.all(entries.map(({ id }) => user.ok('GET', `/userfeed/${id}`))),
    histories: await Promise.all(entries.map(({ id }) => user.list(`/userfeed/${id}/history`))),
    found: await Promise.all(found),
    synced: (await sync(user)).ids,
    storage: await user.ok('GET', '/user/storage'),
  };
}

it('keeps a private feed and its spared entries whole, live, rebuilt and from the log alone [slow]', async () => {
  const user = await feedlog.user();
  publisher.page(
    `<article>${'<p>A long paragraph on the quince, and on how it grows.</p>'.repeat(20)}</article>`,
    '/posts/2',
  ).headers['content-type'] = 'text/html';
  const page = publisher.page(jsonFeed([item(1, 10), item(2, 20), item(3, 15)]));
  const source = `/source/${(await user.ok('POST', '/source', { url: page.url, username: 'me', password: 'pw' })).id}`;
  const publish = (...items: object[]) => ((page.body = jsonFeed(items)), user.ok('POST', `${source}/refresh`));
  const [second, , first] = (await user.list('/userfeeds')).map(({ id }) => id);
  const described = item(1, 10, { tags: ['pears'] });
  const corrected = item(2, 5, { content_html: '<p>A corrected word2x.</p>' });
  await publish(described, corrected, item(3, 15), item(4, 2));
  await user.ok('POST', `/userfeed/${second}/process`, { stages: [] });
  await until(async () => JSON.stringify(await user.ok('GET', `/userfeed/${second}`)).includes('quince'));
  await user.ok('PUT', `/userfeed/${first}`, { is_starred: true });
  await user.ok('POST', '/comment', { feed: second, message: 'Kept' });
  await publish(item(5, 3));
  await publish(item(6, 7));
  const before = await answers(user, source);

  expect(await prune(feedlog, 0)).toMatchObject({ entries: 3 });
  const spared = await feedlog.operator.list('/admin/events?type=EntrySpared');
  expect(spared.map(({ data }) => data.original.type)).toEqual(
    expect.arrayContaining(['EntryDiscovered', 'EntryDescribed', 'EntryRevised', 'EntryProcessed']),
  );
  const live = await answers(user, source);
  expect(live.entries.map(({ title }) => title)).toEqual(['Post 1', 'Post 6', 'Post 2']);
  expect(before.entries).toEqual(expect.arrayContaining(live.entries));
  expect(before.histories).toEqual(expect.arrayContaining(live.histories));
  expect(live.found).toEqual([['Post 1'], ['Post 2'], [], ['Post 2'], ['Post 2']]);
  expect(live.appIds.toSorted()).toEqual(live.entries.map(({ id }) => id).sort());
  expect(live.source).toEqual({ name: 'Orchard', url: page.url, description: 'On trees', unread: 3 });
  expect(live.storage.storedBytes).toBeLessThan(before.storage.storedBytes);

  await rebuild(feedlog);
  expect(await answers(user, source)).toEqual(live);

  await feedlog.stop();
  for (const folder of ['mongo', 'search']) rmSync(join(feedlog.dataDir, folder), { recursive: true });
  await feedlog.start();
  expect(await answers(user, source)).toEqual(live);
  expect(await publish(described, corrected, item(3, 15), item(4, 2), item(6, 7))).toMatchObject({ discovered: 0 });
  expect(page.requests.at(-1)?.authorization).toBe(`Basic ${btoa('me:pw')}`);
  expect(await answers(user, source)).toEqual(live);
}, 120_000);

it('ends with the same read models when prunes overlap rebuilds', async () => {
  const user = await feedlog.user();
  const page = publisher.page(jsonFeed([item(10, 1)]));
  const { id } = await user.ok('POST', '/source', { url: page.url });
  for (const n of [11, 13]) {
    page.body = jsonFeed([item(n, n), item(n + 1, n + 1)]);
    await user.ok('POST', `/source/${id}/refresh`);
    await user.ok('PUT', `/userfeed/${(await user.list(`/feed/${id}`))[1].id}`, { is_starred: true });
    page.body = jsonFeed([item(n + 1, n + 1)]);
    await user.ok('POST', `/source/${id}/refresh`);
    await Promise.all([rebuild(feedlog), prune(feedlog, 0)]);
  }
  expect(await titles(user, `/feed/${id}`)).toEqual(['Post 14', 'Post 13', 'Post 11']);
  expect(await titles(user, '/userfeeds?q=word11x')).toEqual(['Post 11']);
  expect(await differences(feedlog)).toEqual([]);
}, 120_000);

it("forgets the renewed address of a pruned entry's enclosure, without a further poll", async () => {
  const user = await feedlog.user();
  const episode = (pass: string) =>
    item(20, 1, { attachments: [{ url: `${publisher.origin}/a.mp3?pass=${pass}`, mime_type: 'audio/mpeg' }] });
  const page = publisher.page(jsonFeed([episode('first')]));
  const { id } = await user.ok('POST', '/source', { url: page.url });
  for (const next of [episode('renewed'), item(21, 2)]) {
    page.body = jsonFeed([next]);
    await user.ok('POST', `/source/${id}/refresh`);
  }
  expect(await mongoText(feedlog)).toContain('pass=renewed');
  await prune(feedlog, 0);
  expect(await titles(user, `/feed/${id}`)).toEqual(['Post 21']);
  expect((await mongoText(feedlog)).includes('pass=renewed')).toBe(false);
});
