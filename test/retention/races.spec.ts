import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { int, pick, rng } from '../bench/race/origin/random.js';
import type { Client } from '../support/client.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { afterTest } from '../support/databases/logs.js';
import { posts, Publisher } from '../support/publisher.js';
import { differences, prune, rebuild, sync } from './support.js';

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = 8;

const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests();
const random = rng(SEED);

const KEEP = [
  (user: User, id: string) => user.send('PUT', `/userfeed/${id}`, { is_starred: true }),
  (user: User, id: string) => user.send('PUT', `/userfeed/${id}`, { is_bookmarked: true }),
  (user: User, id: string) => user.send('POST', '/comment', { feed: id, message: 'Mine' }),
  (user: User, id: string) => user.send('PUT', `/userfeed/${id}`, { labels: ['Kept'] }),
  (user: User, id: string) => user.send('POST', '/comment', { feed: id, message: 'Mine', private: true }),
];

async function answers(user: Client, source: string, at: string) {
  const entries = await user.list('/userfeeds');
  // The times of the export and of polls differ from one server to the next.
  const exported = { ...(await user.ok('GET', '/user/export')), exportedAt: null, sources: null };
  return {
    entries,
    exported,
    unread: await user.ok('GET', '/unread'),
    found: await user.list('/userfeeds?q=edition'),
    synced: (await sync(user)).ids,
    past: await user.ok('GET', `/source/${source}?at=${at}`),
    history: await user.list(`/source/${source}/history?limit=5`),
    entryHistories: await Promise.all(entries.map(({ id }) => user.list(`/userfeed/${id}/history`))),
  };
}

it(`loses no acknowledged star to a prune, and answers alike live, rebuilt and imported, with seed ${SEED} [slow]`, async () => {
  const page = publisher.feed(posts(1, 1));
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const { id: source } = await user.ok('POST', '/source', { url: page.url });
  await other.ok('POST', '/source', { url: page.url });
  const [kept, refused] = [new Set<string>(), new Set<string>()];
  const copy = await sync(user);
  let [last, at] = [1, ''];

  for (let round = 0; round < ROUNDS; round++) {
    const edited = posts(1, last).filter(() => random() < 0.3);
    page.publish([
      ...posts(last + 1, (last += 12)),
      ...edited.map((post) => ({ ...post, content: `An edition ${'of '.repeat(round)}it` })),
    ]);
    await user.ok('POST', `/source/${source}/refresh`);
    page.publish(posts(last, last), `Title ${round}`);
    await user.ok('POST', `/source/${source}/refresh`);
    if (round === ROUNDS - 2) at = new Date().toISOString();

    const racing = (await user.list('/userfeeds')).filter(({ id }) => !kept.has(id) && random() < 0.6);
    const keeping = racing.map(async ({ id }) => {
      const [keep, who, delay] = [pick(random, KEEP), pick(random, [user, other]), int(random, 0, 150)];
      await sleep(delay);
      const { status } = await keep(who, id);
      expect([200, 201, 404]).toContain(status);
      (status === 404 ? refused : kept).add(id);
    });
    await Promise.all([prune(feedlog, 0), round % 2 && prune(feedlog, 0), ...keeping]);

    const ids = new Set((await user.list('/userfeeds')).map(({ id }) => id));
    expect([...kept].filter((id) => !ids.has(id))).toEqual([]);
    expect([...refused].filter((id) => ids.has(id))).toEqual([]);
    expect((await sync(user, copy)).ids).toEqual(ids);
    for (const { id } of await user.list('/userfeeds?is_starred=true')) {
      if (random() < 0.5) continue;
      await user.ok('PUT', `/userfeed/${id}`, { is_starred: false });
      kept.delete(id);
    }
  }

  const live = await answers(user, source, at);
  expect(live.entries.length).toBeLessThan(last);
  expect(await differences(feedlog)).toEqual([]);
  await rebuild(feedlog);
  expect(await answers(user, source, at)).toEqual(live);

  const [imported, file] = [new Feedlog(), join(feedlog.dataDir, 'export.ndjson')];
  afterTest(() => imported.destroy());
  expect(await feedlog.command('log', 'export', file)).toMatchObject({ code: 0 });
  expect(await imported.command('log', 'import', file)).toMatchObject({ code: 0 });
  await imported.start();
  expect(await answers(imported.anonymous.as(user.token!), source, at)).toEqual(live);
  expect(await differences(imported)).toEqual([]);
}, 240_000);
