import { setTimeout as sleep } from 'node:timers/promises';
import { Feedlog, type User } from '../support/feedlog.js';
import { opml, outline, type Page, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const types = (items: { type: string }[]) => items.map(({ type }) => type);

async function subscribe(user: User, feed: Page, more = {}) {
  const { id } = await user.ok('POST', '/source', { url: feed.url, ...more });
  const path = `/source/${id}`;
  const entries = (await user.list(`/feed/${id}?order=oldest`)).map((entry) => entry.id as string);
  return { id, path, entries, refresh: () => user.ok('POST', `${path}/refresh`) };
}

it("merges a source's own events with its feed's, in pages of any size", async () => {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, 2));
  const { id, path, entries, refresh } = await subscribe(user, feed);
  await subscribe(user, publisher.feed(posts(1, 1)));
  await user.ok('PUT', `/userfeed/${entries[0]}`, { is_starred: true });
  feed.publish(posts(1, 3));
  await refresh();
  await user.ok('PUT', path, { name: 'Mine' });
  const { operation } = await user.ok('POST', '/userfeeds/read', {});
  await user.ok('POST', `/operations/${operation}/undo`);
  feed.status = 500;
  await refresh();

  const history = await user.list(`${path}/history`);
  expect(history.map(({ type, data }) => [type, data])).toEqual([
    ['FeedFetched', { title: 'A feed', siteUrl: null, discovered: 2, revised: 0 }],
    ['EntryDiscovered', expect.objectContaining({ entry: entries[0], title: 'Post 1' })],
    ['EntryDiscovered', expect.objectContaining({ entry: entries[1] })],
    ['SourceAdded', { source: id, url: feed.url, name: null, category: null }],
    ['EntriesStarred', { count: 1, entries: [[entries[0], entries[0]]], undo: false }],
    ['FeedFetched', expect.objectContaining({ discovered: 1 })],
    ['EntryDiscovered', expect.objectContaining({ title: 'Post 3' })],
    ['SourceChanged', { source: id, name: 'Mine', category: null }],
    ['EntriesRead', expect.objectContaining({ count: 3, undo: false })],
    ['EntriesUnread', expect.objectContaining({ count: 3, undo: true })],
    ['FeedFailed', { reason: expect.stringContaining('500') }],
  ]);
  expect(history[0].correlationId).toBe(history[3].correlationId);
  expect(await user.list(`${path}/history?limit=1`)).toEqual(history);
  expect((await user.get(`${path}/history?cursor=nonsense`)).status).toBe(400);

  await user.ok('DELETE', path);
  feed.status = 200;
  await subscribe(user, feed);
  expect(types(await user.list(`${path}/history?limit=4`))).toEqual([...types(history), 'SourceRemoved']);
});

it("gives an entry's revisions with a diff, between the user's marks", async () => {
  const user = await feedlog.user();
  const feed = publisher.feed([{ guid: 'a', title: 'Rates rise', content: '<p>By one point.</p>' }, ...posts(1, 1)]);
  const { path, refresh } = await subscribe(user, feed);
  const [entry, other] = await user.list('/userfeeds');
  await user.ok('PUT', `/userfeed/${other.id}`, { is_starred: true });
  await user.ok('POST', '/userfeeds/read', {});
  feed.publish([{ guid: 'a', title: 'Rates rise', content: '<p>By two points.</p>' }, ...posts(1, 1)]);
  await refresh();
  await user.ok('PUT', `/userfeed/${entry.id}`, { is_bookmarked: true });

  const history = await user.list(`/userfeed/${entry.id}/history?limit=1`);
  expect(types(history)).toEqual(['EntryDiscovered', 'EntriesRead', 'EntryRevised', 'EntriesBookmarked']);
  expect(history[1].data).toEqual({ entry: entry.id, undo: false });
  expect(history[2].data.diff).toEqual({
    content: [
      { op: 'same', text: '<p>By ' },
      { op: 'removed', text: 'one' },
      { op: 'added', text: 'two' },
      { op: 'same', text: ' ' },
      { op: 'removed', text: 'point' },
      { op: 'added', text: 'points' },
      { op: 'same', text: '.</p>' },
    ],
  });
  expect(await user.list(`${path}/history`)).toContainEqual(history[2]);
});

it('shows nothing of other users, of hidden entries, or of text that was taken back before', async () => {
  const [first, second] = [await feedlog.user(), await feedlog.user()];
  const old = { guid: 'old', title: 'Dropped' };
  const feed = publisher.feed([{ guid: 'kept', title: 'Kept', content: 'Retracted' }, old]);
  const theirs = await subscribe(first, feed, { name: 'Their name' });
  const kept = { guid: 'kept', title: 'Kept', content: 'Corrected' };
  feed.publish([kept, old]);
  await theirs.refresh();
  feed.publish([kept]);
  const { path, entries, refresh } = await subscribe(second, feed);
  await first.ok('POST', '/userfeeds/read', {});
  feed.publish([kept, { ...old, content: 'Dropped, and back' }]);
  await refresh();

  const source = await second.list(`${path}/history`);
  const entry = await second.list(`/userfeed/${entries[0]}/history`);
  expect(types(source)).toEqual(['FeedFetched', 'SourceAdded', 'FeedFetched']);
  expect(entry).toMatchObject([{ type: 'EntryDiscovered', data: { content: expect.stringContaining('Corrected') } }]);
  expect(JSON.stringify([source, entry])).not.toMatch(
    new RegExp(`${first.id}|${theirs.id}|Their name|Dropped|Retracted|identity`),
  );
  const hidden = theirs.entries.find((id) => id !== entries[0]);
  for (const other of [
    `${theirs.path}/history`,
    `${theirs.path}?at=2100-01-01T00:00:00Z`,
    `/userfeed/${hidden}/history`,
  ])
    expect((await second.get(other)).status).toBe(404);
});

it("keeps a private feed's credentials out", async () => {
  const user = await feedlog.user();
  const { path } = await subscribe(user, publisher.feed(posts(1, 1)), { username: 'keeper', password: 'hunter2' });
  await user.ok('PUT', path, { username: 'keeper', password: 'hunter3' });
  const history = await user.list(`${path}/history`);
  expect(history.at(-1)).toMatchObject({ type: 'FeedCredentialsChanged' });
  expect(JSON.stringify(history)).not.toMatch(/keeper|hunter/);
});

it('replays a source to what it answered at each moment', async () => {
  const user = await feedlog.user();
  const before = new Date().toISOString();
  const others = Array.from({ length: 33 }, () => outline(publisher.feed(posts(1, 1)).url));
  await user.ok('POST', '/opml', opml(others));
  await until(async () => (await user.ok('GET', '/unread')).total === 33);
  const feed = publisher.feed(posts(1, 30));
  const { path, entries, refresh } = await subscribe(user, feed);
  const { id: category } = await user.ok('POST', '/category', { name: 'News' });
  const moments = new Map<string, object>();
  for (const step of [
    () => user.ok('PUT', `/userfeed/${entries[1]}`, { is_read: true }),
    () => user.ok('POST', '/userfeeds/read', { ids: entries.filter((_, index) => index % 2 === 0) }),
    () => (feed.publish(posts(1, 32), 'Renamed'), refresh()),
    () => user.ok('PUT', path, { name: 'Mine', category }),
    () => user.ok('POST', '/userfeeds/read', {}),
    () => ((feed.status = 500), refresh()),
    () => user.ok('PUT', `/userfeed/${entries[4]}`, { is_read: false }),
    () => ((feed.status = 200), refresh()),
  ]) {
    await step();
    const source = await user.ok('GET', path);
    moments.set(new Date().toISOString(), { ...source, lastFetchedAt: expect.any(String), nextFetchAt: null });
    await sleep(2);
  }
  expect(types(await user.list(`/userfeed/${entries[3]}/history`))).toEqual(['EntryDiscovered', 'EntriesRead']);
  await user.ok('DELETE', path);

  for (const [at, source] of moments) expect(await user.ok('GET', `${path}?at=${at}`)).toEqual(source);
  for (const at of [before, new Date().toISOString()]) expect((await user.get(`${path}?at=${at}`)).status).toBe(404);
  expect((await user.get(`${path}?at=yesterday`)).body.detail).toMatch(/^at: /);
});
