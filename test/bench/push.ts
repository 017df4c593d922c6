// How long an entry takes from a hub's push to listening clients. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Client } from '../support/client.js';
import { listen } from '../support/clients/change-listener.js';
import { Hub, reachableByHubs } from '../support/hub.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { percentiles, round, timed } from './race/figures.js';
import { cpuSeconds } from './race/usage.js';

const GOAL_MS = 250;
const LISTENERS = 1000;
/** With fewer users than listeners, each has several. Most of the run is the hashing of their passwords. */
const USERS = Number(process.env.USERS ?? LISTENERS);
const PUSHES = 20;
/** Longer than the gap that Feedlog leaves between a user's notices. */
const PAUSE_MS = 300;

const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
const settings = await reachableByHubs();
const options = { eventstore: process.env.TEST_EVENTSTORE_URL, nodeFlags: [], patienceMs: 120_000 };
const feedlog = new FeedlogDriver(dir, new Api(Number(settings.PORT)), options, settings);
const publisher = await new Publisher().start();

async function subscriber(name: string, url: string) {
  const { headers } = await feedlog.createUser(name);
  const user = new Client(() => feedlog.api.base, headers.authorization.split(' ')[1]);
  await user.ok('POST', '/source', { url });
  return user;
}

async function nextNotice({ response, notices }: Awaited<ReturnType<typeof listen>>) {
  for (const before = notices(); notices() === before;)
    await once(response, 'data', { signal: AbortSignal.timeout(30_000) });
}

try {
  console.log(await feedlog.start());
  const hub = new Hub(publisher);
  const { url } = hub.feed(posts(1, 1));
  const users = await pLimit(4).map(Array.from({ length: USERS }), (_, n) => subscriber(`user${n}`, url));
  const subscription = await hub.next();
  assert.equal(await subscription.verify(), 'echoed');
  await feedlog.caughtUp();
  const listeners = await pLimit(8).map(Array.from({ length: LISTENERS }), (_, n) => listen(users[n % USERS]!));
  assert.ok(listeners.every(({ response }) => response.statusCode === 200));

  // The listener that came last is told last.
  const reader = users[(LISTENERS - 1) % USERS]!;
  let { cursor } = await reader.ok('GET', '/changes');
  const times = { told: [] as number[], read: [] as number[] };
  const cpuBefore = cpuSeconds(feedlog.pids);
  for (let post = 2; post < 2 + PUSHES; post++) {
    await sleep(PAUSE_MS);
    const notices = listeners.map(nextNotice);
    const read = async () => {
      await notices.at(-1);
      const changes = await reader.ok('GET', `/changes?cursor=${cursor}`);
      assert.ok(JSON.stringify(changes).includes(`"Post ${post}"`));
      cursor = changes.cursor;
    };
    const [toldMs, readMs, status] = await Promise.all([
      timed(() => Promise.all(notices)),
      timed(read),
      subscription.deliver(rss(posts(post, post))),
    ]);
    assert.equal(status, 202);
    times.told.push(toldMs);
    times.read.push(readMs);
  }
  const cpuMs = round(((cpuSeconds(feedlog.pids) - cpuBefore) * 1000) / PUSHES);

  const row = (ms: number[]) => ({ 'median ms': percentiles(ms).p50ms, 'slowest ms': Math.max(...ms) });
  console.table({ 'all listeners are told': row(times.told), 'the last one has the entry': row(times.read) });
  console.log(`${LISTENERS} listeners of ${USERS} users; ${cpuMs} ms of CPU for each push. The goal is ${GOAL_MS} ms.`);
  process.exitCode = Math.max(...times.told, ...times.read) < GOAL_MS ? 0 : 1;
} finally {
  publisher.stop();
  await feedlog.stop();
  rmSync(dir, { recursive: true, force: true });
}
