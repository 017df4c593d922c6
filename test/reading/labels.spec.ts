import { OfflineClient } from '../support/clients/offline-client.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const titles = async (user: User, path: string) => (await user.list(path)).map(({ title }) => title);
const hour = (n: number) => new Date(Date.UTC(2020, 0, 1, n)).toISOString();

/** `label(n, ...names)` sets the labels of `Post n`. */
async function reader() {
  const user = await feedlog.user();
  const { id: source } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 4)).url });
  const ids: string[] = (await user.list('/userfeeds?order=oldest')).map(({ id }) => id);
  const path = (n: number) => `/userfeed/${ids[n - 1]}`;
  const label = (n: number, ...labels: string[]) => user.ok('PUT', path(n), { labels });
  return { user, source, ids, path, label };
}

it('sets the whole list of labels, and lists and counts by them', async () => {
  const { user, source, path, label } = await reader();
  expect((await label(1, 'work', ' Later ', 'work')).labels).toEqual(['Later', 'work']);
  await label(2, 'work', 'dropped');
  await label(2, 'work');
  expect(await user.ok('PUT', path(2), { is_read: true })).toMatchObject({ labels: ['work'] });
  expect(await user.list('/labels?limit=1')).toEqual([
    { name: 'Later', entries: 1, unread: 1 },
    { name: 'work', entries: 2, unread: 1 },
  ]);
  expect(await titles(user, '/userfeeds?label=work&limit=1')).toEqual(['Post 2', 'Post 1']);
  expect(await titles(user, `/feed/${source}?label=work&is_read=false`)).toEqual(['Post 1']);
  expect(await titles(user, '/userfeeds?label=dropped')).toEqual([]);
});

it('keeps any name as it is, also in MongoDB', async () => {
  const { user, path, label } = await reader();
  const names = ['$set', '100%2E', '__proto__', 'a.b', 'a/b?c#d', 'unread', '読む'.repeat(100)];
  await label(1, ...names);
  await feedlog.restart();
  expect((await user.ok('GET', path(1))).labels).toEqual(names);
  expect((await user.list('/labels?limit=1')).map(({ name }) => name)).toEqual(names);
  for (const name of names) await user.ok('DELETE', `/labels/${encodeURIComponent(name)}`);
  expect(await user.ok('GET', path(1))).toMatchObject({ labels: [], is_read: false });
});

it('refuses a name that is empty, too long or unreachable, and a label past the limit', async () => {
  const { user, path, label } = await reader();
  for (const name of [' ', 'x'.repeat(201), '..', 7])
    expect(await user.send('PUT', path(1), { labels: [name] })).toMatchObject({
      status: 400,
      text: expect.stringMatching(/labels\.0/),
    });
  await label(1, ...Array.from({ length: 1000 }, (_, n) => `label ${n}`));
  await label(2, 'label 7');
  const refused = await user.send('PUT', path(2), { is_read: true, labels: ['one more'] });
  expect([refused.status, refused.body.detail]).toEqual([409, 'labels: an account has at most 1000 labels']);
  expect(await user.ok('GET', path(2))).toMatchObject({ is_read: false, labels: ['label 7'] });
});

it('changes the ETag with the labels', async () => {
  const { user, path, label } = await reader();
  await label(1, 'a');
  const headers = { 'if-match': (await user.get(path(1))).headers.get('etag')! };
  expect((await user.send('PUT', path(1), { labels: ['b'] }, headers)).status).toBe(200);
  expect((await user.send('PUT', path(1), { labels: ['c'] }, headers)).status).toBe(412);
});

it('renames and deletes a label, and tells a syncing client and the history', async () => {
  const { user, ids, path, label } = await reader();
  await label(1, 'old', 'other');
  const client = new OfflineClient(user);
  await client.catchUp();
  expect((await user.send('PUT', '/labels/old', { name: 'other' })).status).toBe(409);
  expect(await user.ok('PUT', '/labels/old', { name: 'new' })).toEqual({ name: 'new', entries: 1, unread: 1 });
  await user.ok('DELETE', '/labels/other');
  expect((await user.send('DELETE', '/labels/old')).status).toBe(404);
  expect((await client.catchUp()).entries[ids[0]!]).toMatchObject({ labels: ['new'] });
  expect((await user.list(`${path(1)}/history`)).slice(1)).toMatchObject([
    { type: 'EntriesLabelled', data: { label: 'old' } },
    { type: 'EntriesLabelled', data: { label: 'other' } },
    { type: 'EntriesLabelled', data: { label: 'new', renamedFrom: 'old' } },
    { type: 'EntriesUnlabelled', data: { label: 'old', renamedTo: 'new' } },
    { type: 'EntriesUnlabelled', data: { label: 'other' } },
  ]);
});

it('keeps a labelled entry after its source is deleted, until its last label goes', async () => {
  const { user, source, ids, path, label } = await reader();
  await label(2, 'keep');
  await user.ok('DELETE', `/source/${source}`);
  await label(2, 'swapped');
  await user.ok('PUT', '/labels/swapped', { name: 'renamed' });
  const kept = [{ id: ids[1], source: null, labels: ['renamed'] }];
  expect(await user.list('/userfeeds?label=renamed')).toMatchObject(kept);
  expect(await user.ok('GET', '/user/export')).toMatchObject({ labels: [{ name: 'renamed' }], entries: kept });
  const client = new OfflineClient(user);
  expect(Object.values((await client.catchUp()).entries)).toMatchObject(kept);
  await label(2);
  expect((await user.get(path(2))).status).toBe(404);
  expect((await client.catchUp()).entries).toEqual({});
});

it('lists by published time, with both ends included', async () => {
  const { user } = await reader();
  expect(await titles(user, `/userfeeds?since=${hour(2)}&until=${hour(3)}&limit=1`)).toEqual(['Post 3', 'Post 2']);
  expect(await titles(user, '/userfeeds?since=2020-01-01T05:00:01+02:00')).toEqual(['Post 4']);
  expect(await user.get('/userfeeds?until=yesterday')).toMatchObject({
    status: 400,
    text: expect.stringMatching(/until: must be a time/),
  });
});

it('marks a label read up to a time, and undoes that', async () => {
  const { user, label } = await reader();
  for (const n of [2, 3, 4]) await label(n, 'work');
  const { marked, operation } = await user.ok('POST', '/userfeeds/read', { label: 'work', until: hour(3) });
  expect([marked, await titles(user, '/userfeeds?is_read=true')]).toEqual([2, ['Post 3', 'Post 2']]);
  expect(await user.ok('POST', `/operations/${operation}/undo`)).toEqual({ unmarked: 2 });
});
