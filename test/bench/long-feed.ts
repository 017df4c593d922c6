// What a poll, a click and a list cost on a very long feed, against a new one. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Client } from '../support/client.js';
import { withMongo } from '../support/mongo.js';
import { freePort } from '../support/databases/mongod.js';
import { posts, Publisher } from '../support/publisher.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { bytesWritten, cpuSeconds } from './race/usage.js';

const GOAL = 2;
const ENTRIES = Number(process.env.ENTRIES ?? 250_000);
const SOURCES = Number(process.env.SOURCES ?? 1000);
/** Every twelfth entry is marked as read, which makes about 20,000 scattered marks. */
const MARK_EVERY = 12;
const [WINDOW, ITEMS_PER_FILL, ROUNDS, WRITES_PER_ROUND, LISTS] = [20, 25_000, 4, 16, 1000];

const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
const feedlog = new FeedlogDriver(dir, new Api(await freePort()), { nodeFlags: [], patienceMs: 600_000 });
const publisher = await new Publisher().start();
const client = ({ headers }: { headers: { authorization: string } }) =>
  new Client(() => feedlog.api.base, headers.authorization.split(' ')[1]);

/** Waits for the projections, so that their work counts, and so that no two writes share a batch. */
async function settle() {
  do await sleep(100);
  while ((await feedlog.projections()).some(({ lag }) => lag > 0));
}

async function measure(times: number, work: () => Promise<unknown>) {
  const [cpu, bytes] = [cpuSeconds(feedlog.pids), bytesWritten(feedlog.pids)];
  for (let done = 0; done < times; done++) await work();
  return {
    ms: ((cpuSeconds(feedlog.pids) - cpu) * 1000) / times,
    kB: (bytesWritten(feedlog.pids) - bytes) / 1000 / times,
  };
}

async function readerOf(name: string, entries: number) {
  const [user, feed] = [client(await feedlog.createUser(name)), publisher.feed(posts(1, 1))];
  const source = await user.ok('POST', '/source', { url: feed.url });
  const firstId = Number((await user.list('/userfeeds'))[0].id);
  let [head, clicks] = [1, 0];
  const publish = async (added: number, listed: number) => {
    head += added;
    // Half an hour apart, a quarter of a million posts still lie in the past.
    feed.publish(
      posts(head - listed + 1, head).map((post, index) => ({ ...post, date: new Date(1e12 + (head - index) * 18e5) })),
    );
    assert.equal((await user.ok('POST', `/source/${source.id}/refresh`)).discovered, added);
    await settle();
  };
  while (head < entries)
    await publish(Math.min(ITEMS_PER_FILL, entries - head), Math.min(ITEMS_PER_FILL, entries - head));
  const marked = Array.from({ length: Math.floor(entries / MARK_EVERY) }, (_, index) =>
    String(firstId + index * MARK_EVERY),
  );
  while (marked.length > 0) await user.ok('POST', '/userfeeds/read', { ids: marked.splice(0, 1000) });
  return {
    user,
    firstId,
    poll: () => publish(1, WINDOW),
    async click() {
      const id = firstId + ((++clicks * 7919) % entries);
      const { is_read } = await user.ok('GET', `/userfeed/${id}`);
      await user.ok('PUT', `/userfeed/${id}`, { is_read: !is_read });
      await settle();
    },
  };
}

async function listCost(user: Client) {
  const list = async () => assert.ok((await user.ok('GET', '/userfeeds?is_read=false&limit=50')).items.length === 50);
  await measure(LISTS / 2, list);
  return { 'CPU ms': Number((await measure(LISTS, list)).ms.toFixed(2)) };
}

try {
  await feedlog.start();
  const readers = { new: await readerOf('short', 60), long: await readerOf('long', ENTRIES) };
  for (const { poll, click } of Object.values(readers)) await measure(8, () => poll().then(click));
  await withMongo(feedlog, (database) => database.admin().command({ fsync: 1 }));

  const writes: Record<string, { ms: number; kB: number }> = {};
  for (let round = 0; round < ROUNDS; round++) {
    // Waiting and asking for the lag cost something too, which would hide a difference.
    const idle = await measure(WRITES_PER_ROUND, settle);
    for (const action of ['poll', 'click'] as const) {
      for (const [age, reader] of Object.entries(readers)) {
        const { ms, kB } = await measure(WRITES_PER_ROUND, reader[action]);
        const total = (writes[`${action}, ${age} feed`] ??= { ms: 0, kB: 0 });
        [total.ms, total.kB] = [total.ms + (ms - idle.ms) / ROUNDS, total.kB + (kB - idle.kB) / ROUNDS];
      }
    }
  }
  const rows = Object.entries(writes).map(([name, { ms, kB }]) => [
    name,
    { 'CPU ms': +ms.toFixed(1), 'kB written': Math.round(kB) },
  ]);
  console.table(Object.fromEntries(rows));

  const lists = { 'new feed': await listCost(readers.new.user), 'long feed': await listCost(readers.long.user) };
  const { user, firstId } = readers.long;
  await user.ok('POST', '/userfeeds/read', {});
  for (let index = 0; index < 50; index++)
    await user.ok('PUT', `/userfeed/${firstId + index * Math.floor(ENTRIES / 50)}`, { is_read: false });
  await settle();
  const almostRead = await listCost(user);
  const many = client(await feedlog.createUser('many'));
  const dated = (source: number) =>
    posts(1, WINDOW).map((post) => ({ ...post, date: new Date(+post.date! + ((source * 7919) % 3600) * 1000) }));
  const urls = Array.from({ length: SOURCES }, (_, source) => publisher.feed(dated(source)).url);
  await pLimit(4).map(urls, (url) => many.ok('POST', '/source', { url }));
  await settle();
  console.log('The newest 50 unread entries:');
  console.table({ ...lists, 'long feed, almost all read': almostRead, [`${SOURCES} sources`]: await listCost(many) });

  const ratios = ['poll', 'click'].flatMap((action) =>
    (['ms', 'kB'] as const).map((unit) => writes[`${action}, long feed`]![unit] / writes[`${action}, new feed`]![unit]),
  );
  console.log(
    `A write costs at most ${Math.max(...ratios).toFixed(2)} times as much on the long feed. The goal is ${GOAL}.`,
  );
  process.exitCode = Math.max(...ratios) <= GOAL ? 0 : 1;
} finally {
  publisher.stop();
  await feedlog.stop();
  rmSync(dir, { recursive: true, force: true });
}
