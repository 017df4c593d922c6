import { Clock } from '../support/faults/clock.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { DAY, differences, prune, rebuild, sync, titles } from './support.js';

const clock = new Clock();
const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(clock.settings);

/** Each post's text has a word of its own, such as `apple3word`. */
const marked = (word: string, from: number, to: number) =>
  posts(from, to).map((post, index) => ({
    ...post,
    guid: `${word}-${to - index}`,
    content: `${word}${to - index}word`,
  }));

/** A new user's source that began with the posts from 1 to `count`. The key outlasts the clock's jumps. */
async function subscribed(word: string, count: number, options = {}, server = feedlog) {
  const account = await server.user();
  const user = account.as((await account.ok('POST', '/apikeys', { name: 'Test' })).token);
  const page = publisher.feed(marked(word, 1, count));
  const { id } = await user.ok('POST', '/source', { url: page.url, ...options });
  const ids = ['', ...(await user.list(`/feed/${id}?order=oldest`)).map((entry) => entry.id)];
  const publish = (items) => (page.publish(items), user.ok('POST', `/source/${id}/refresh`));
  const events = (type: string) =>
    server.operator
      .list(`/admin/events?type=${type}`)
      .then((all) => all.filter(({ data }) => data.feed === Math.floor(ids[1] / 1e7)));
  return { account, user, ids, publish, events, list: `/feed/${id}?order=oldest`, source: `/source/${id}` };
}

it('removes old entries from every answer and from the log, but none that is kept, offered, recent or saved', async () => {
  const { user, ids, publish, list, source } = await subscribed('apple', 6);
  await user.ok('PUT', `/userfeed/${ids[2]}`, { is_starred: true });
  await user.ok('PUT', `/userfeed/${ids[3]}`, { is_bookmarked: true });
  await user.ok('POST', '/comment', { feed: ids[4], message: 'Kept' });
  const saved = await user.ok('POST', '/userfeeds', { url: publisher.page('').url });
  const copy = await sync(user);
  clock.advance(100 * DAY);
  await publish(marked('apple', 6, 7));
  await publish([...marked('apple', 8, 8), ...marked('apple', 6, 6)]);

  const counted = await prune(feedlog, 90, true);
  expect(await titles(user, list)).toHaveLength(8);
  expect(counted).toMatchObject({ feeds: 0, entries: 2 });
  expect(await prune(feedlog, 90)).toEqual(counted);

  for (const step of [async () => {}, () => rebuild(feedlog)]) {
    await step();
    expect(await titles(user, list)).toEqual([2, 3, 4, 6, 7, 8].map((n) => `Post ${n}`));
    expect((await user.ok('GET', source)).unread).toBe(6);
    expect((await user.ok('GET', `${source}?at=${new Date(clock.now() - DAY).toISOString()}`)).unread).toBe(4);
    expect(await titles(user, '/userfeeds?q=apple1word')).toEqual([]);
    expect(await titles(user, '/userfeeds?q=apple2word')).toEqual(['Post 2']);
    expect((await user.send('PUT', `/userfeed/${ids[1]}`, { is_starred: true })).status).toBe(404);
    expect((await user.get(`/userfeed/${saved.id}`)).status).toBe(200);
    expect((await user.list(`${source}/history`)).at(-1)).toMatchObject({
      type: 'EntriesPruned',
      data: {
        count: 2,
        entries: [
          [ids[1], ids[1]],
          [ids[5], ids[5]],
        ],
      },
    });
  }
  await sync(user, copy);
  expect(copy.ids).toEqual((await sync(user)).ids);
  expect(copy.ids.size).toBe(7);
  const exported = await user.ok('GET', '/user/export');
  expect(exported.entries.map(({ title }) => title)).toEqual(expect.arrayContaining(['Post 2', 'Post 3']));
  const log = JSON.stringify(await feedlog.operator.list('/admin/events'));
  expect(log.match(/apple\dword/g)?.sort()).toEqual([2, 3, 4, 6, 7, 8].map((n) => `apple${n}word`));
  expect(log).toContain('"action":"prune"');
  expect(await differences(feedlog)).toEqual([]);
}, 120_000);

it('moves a spared entry once, lets it be revised, and prunes it once nobody keeps it', async () => {
  const { user, ids, publish, list, events } = await subscribed('birch', 2);
  const entry = `/userfeed/${ids[1]}`;
  await user.ok('PUT', entry, { is_starred: true });
  for (const n of [3, 4]) {
    await publish(marked('birch', n, n));
    await prune(feedlog, 0);
  }
  expect(await events('EntrySpared')).toHaveLength(1);

  await publish([{ ...marked('birch', 1, 1)[0], content: 'A corrected text' }, ...marked('birch', 5, 5)]);
  await publish(marked('birch', 6, 6));
  const history = await user.list(`${entry}/history`);
  expect(history.map(({ type }) => type)).toEqual(['EntryDiscovered', 'EntriesStarred', 'EntryRevised']);
  await publish(marked('birch', 7, 7));
  await prune(feedlog, 0);
  expect(await events('EntrySpared')).toHaveLength(2);
  expect(await user.list(`${entry}/history`)).toEqual(history);
  expect(await titles(user, '/userfeeds?q=corrected')).toEqual(['Post 1']);

  await user.ok('PUT', entry, { is_starred: false });
  await prune(feedlog, 1);
  expect(await titles(user, list)).toEqual(['Post 1', 'Post 7']);
  await prune(feedlog, 0);
  expect(await titles(user, list)).toEqual(['Post 7']);
  expect(await events('EntrySpared')).toEqual([]);
});

it('knows a pruned item that is offered again, also after a restart, and forgets it after half a year [slow]', async () => {
  const { user, publish, list, source } = await subscribed('cedar', 2);
  await publish(marked('cedar', 3, 3));
  await prune(feedlog, 0);
  await feedlog.restart();
  expect(await publish([...marked('cedar', 3, 4), { ...marked('cedar', 1, 1)[0], content: 'Edited' }])).toMatchObject({
    discovered: 1,
  });
  for (const n of [5, 6, 7]) {
    clock.advance(100 * DAY);
    await publish([...marked('cedar', n, n), ...marked('cedar', 1, 1)]);
    await prune(feedlog, 0);
  }
  await publish([...marked('cedar', 7, 7), ...marked('cedar', 1, 2)]);
  expect(await titles(user, list)).toEqual(['Post 2', 'Post 7']);
  const prunes = (await user.list(`${source}/history`)).filter(({ type }) => type === 'EntriesPruned');
  expect(prunes.map(({ data }) => data.count)).toEqual([4, 1, 1]);
}, 120_000);

it('erases the tasks of pruned entries, keeps large ones whole, and erases spared ones with a private feed', async () => {
  const { account, user, ids, publish, events } = await subscribed('dahlia', 2, {
    username: 'member',
    password: 'secret',
  });
  const content = `<p>${'lengthy '.repeat(50_000).trim()}</p>`;
  await publish([{ ...marked('dahlia', 1, 1)[0], content }, ...marked('dahlia', 2, 2)]);
  for (const id of [ids[1], ids[2]]) {
    await user.ok('POST', `/userfeed/${id}/process`, { stages: [] });
    await until(async () => (await user.ok('GET', `/userfeed/${id}`)).processing.status === 'failed');
  }
  await user.ok('PUT', `/userfeed/${ids[1]}`, { is_starred: true });
  const before = await user.ok('GET', `/userfeed/${ids[1]}`);
  await publish(marked('dahlia', 3, 3));
  await prune(feedlog, 0);

  const task = (id: string) => feedlog.operator.list(`/admin/events?stream=task-entry-${id}`);
  await until(async () => (await task(ids[2])).length === 0);
  expect(await task(ids[1])).not.toEqual([]);
  expect(await differences(feedlog)).toEqual([]);
  expect(await user.ok('GET', `/userfeed/${ids[1]}`)).toEqual(before);
  expect(JSON.stringify(await events('FeedCompacted'))).not.toContain('secret');

  await account.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => !(await feedlog.logText()).includes('dahlia1word'));
}, 120_000);

it('prunes from the command line, and refuses a bad age', async () => {
  const { publish } = await subscribed('elder', 3);
  await prune(feedlog, 0);
  await publish(marked('elder', 3, 3));
  expect((await feedlog.command('prune', '--older-than-days', '0', '--dry-run')).stdout).toMatch(
    /^Would remove.*entries: 2,/,
  );
  expect(JSON.parse((await feedlog.command('prune', '--json')).stdout)).toMatchObject({ entries: 0 });
  expect((await feedlog.command('prune', '--older-than-days', '0')).stdout).toMatch(/^Removed.*entries: 2,/);
  for (const olderThanDays of [-1, '', null, 'soon', 1e9])
    expect((await feedlog.operator.send('POST', '/admin/prune', { olderThanDays })).body.detail).toMatch(
      /^olderThanDays/,
    );
});

describe('RETENTION_DAYS', () => {
  const ownClock = new Clock();
  const server = Feedlog.forTests({ ...ownClock.settings, RETENTION_DAYS: '4' });
  const runs = (count: number) =>
    until(async () => (await server.operator.list('/admin/events?type=RetentionFinished')).length >= count);

  it('prunes by itself, and no more than two days further when the clock jumps [slow]', async () => {
    await runs(1);
    const { user, publish, list } = await subscribed('fern', 2, {}, server);
    await publish(marked('fern', 2, 2));
    for (const run of [2, 3]) {
      ownClock.advance(3650 * DAY);
      await runs(run);
      expect(await titles(user, list)).toEqual(['Post 1', 'Post 2']);
    }
    expect(server.output).toContain('retention is behind');
    ownClock.advance(DAY);
    await runs(4);
    expect(await titles(user, list)).toEqual(['Post 2']);
  });
});
