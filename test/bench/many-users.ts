// What a request costs when many users take turns, against one user who repeats it. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { freePort } from '../support/databases/mongod.js';
import { Api, type Call } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { round } from './race/figures.js';
import { load } from './race/load.js';
import { Meter } from './race/meter.js';
import { nodeFlags } from './race/options.js';
import { ENTRIES } from './race/origin/generator.js';
import { opml, Origin, type Outline } from './race/origin/origin.js';
import { rng, sample } from './race/origin/random.js';
import { NEW } from './race/scenarios/core.js';
import { waitFor } from './race/wait.js';

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { users: text, eventstore: text, 'node-flags': text } });
const USERS = Number(values.users ?? 1000);
const [FEEDS, SOURCES, SEED, PATIENCE_MS] = [200, 50, 1, 600_000];
const GOAL = { slowdown: 2, nodeMB: 650 };

const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
const api = new Api(await freePort());
const options = { eventstore: values.eventstore, nodeFlags: nodeFlags(values['node-flags']), patienceMs: PATIENCE_MS };
const feedlog = new FeedlogDriver(dir, api, options);
const origin = new Origin(FEEDS, SEED);
const meter = new Meter(feedlog, origin);

async function subscriber(name: string, feeds: Outline[]) {
  const user = await feedlog.createUser(name);
  await feedlog.importFeeds(user, opml(feeds));
  await waitFor(name, PATIENCE_MS, async () => (await feedlog.unreadTotal(user)) === feeds.length * ENTRIES);
  return user;
}

/** Users who have read every other entry of their sources, each with one entry that is still unread. */
async function readers(feeds: Outline[]) {
  const owner = await subscriber('owner', feeds);
  const entriesOf = new Map<string, string[]>();
  for (const { id, url } of await feedlog.sources(owner))
    entriesOf.set(url, await feedlog.ids(owner, `/feed/${id}?content=false`));
  const users = await pLimit(32).map(Array.from({ length: USERS }), async (_, index) => {
    const own = sample(rng(SEED, index), feeds, SOURCES);
    const user = await subscriber(`user${index}`, own);
    const all = own.flatMap(({ url }) => entriesOf.get(url) ?? []);
    await api.text(user, { method: 'POST', path: '/userfeeds/read', body: { ids: all.filter((_id, at) => at % 2) } });
    return { ...user, unreadId: all[0]! };
  });
  await feedlog.caughtUp();
  return { owner, users };
}

/** Milliseconds of CPU time for each request, with `mongod`'s. */
async function cost(name: string, requests: Buffer[], count: number) {
  const { cpuS } = await meter.measure(name, () => load(api.port, PATIENCE_MS, requests, { count }));
  return round((cpuS * 1000) / count, 3);
}

const costs: Record<string, { 'one user': number; 'all in turn': number; slowdown: number }> = {};

async function scenarios() {
  const feeds = await origin.ask('addFeeds', FEEDS);
  const began = performance.now();
  const { owner, users } = await readers(feeds);
  meter.record('set-up', { users: USERS, wallS: round((performance.now() - began) / 1e3) });

  async function compare(name: string, call: Call, count: number, between?: () => Promise<void>) {
    const requests = users.map((user) => api.encode(user, call));
    await load(api.port, PATIENCE_MS, requests, { count });
    const one = await cost(`${name}/one`, requests.slice(0, 1), count);
    await between?.();
    const all = await cost(`${name}/all`, requests, count);
    costs[name] = { 'one user': one, 'all in turn': all, slowdown: round(all / one) };
  }
  const allHave = async (unread: number) => {
    for (const user of users.slice(0, 100)) assert.equal(await feedlog.unreadTotal(user), unread);
  };

  const counts = Math.max(USERS, 10_000);
  await compare('unread count', feedlog.requests.counters(), counts);
  await allHave((SOURCES * ENTRIES) / 2);
  await compare('count after polls', feedlog.requests.counters(), counts, async () => {
    await origin.ask('publish', NEW);
    await feedlog.refreshAll(owner);
    await waitFor('the polls', PATIENCE_MS, async () => (await feedlog.unreadTotal(owner)) === FEEDS * (ENTRIES + NEW));
    await feedlog.caughtUp();
  });
  await compare('newest 50 unread', feedlog.requests.unread(), Math.max(USERS, 3000));
  const clickAndCount = users.flatMap((user) =>
    [feedlog.requests.markRead(user.unreadId), feedlog.requests.counters()].map((call) => api.encode(user, call)),
  );
  await cost('a click and a count', clickAndCount, clickAndCount.length);
  await allHave(SOURCES * (ENTRIES / 2 + NEW) - 1);
}

try {
  await feedlog.start();
  await meter.watchMemory('memory', scenarios);
  console.log('Milliseconds of CPU time a request:');
  console.table(costs);
  const [slowdown, nodeMB] = [costs['unread count']!.slowdown, meter.rows.memory!.node!];
  console.log(`An unread count costs ${slowdown} times one user's. The goal is ${GOAL.slowdown}.`);
  console.log(`Node peaked at ${nodeMB} MB. The goal is ${GOAL.nodeMB}.`);
  process.exitCode = slowdown <= GOAL.slowdown && nodeMB <= GOAL.nodeMB ? 0 : 1;
} finally {
  origin.stop();
  await feedlog.stop();
  rmSync(dir, { recursive: true, force: true });
}
