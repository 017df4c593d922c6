// Start-up, and the memory of an idle server, a small one and one that is given the largest feeds. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import pLimit from 'p-limit';
import { Client } from '../support/client.js';
import { freePort } from '../support/databases/mongod.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { mb, percentiles, round, type Row, timed } from './race/figures.js';
import { nodeFlags } from './race/options.js';
import { ENTRIES } from './race/origin/generator.js';
import { opml, Origin } from './race/origin/origin.js';
import { rng } from './race/origin/random.js';
import { Vocabulary } from './race/origin/vocabulary.js';
import { cpuSeconds, memory } from './race/usage.js';
import { waitFor } from './race/wait.js';

const GOALS_MB = { small: 450, large: 1000 };
const [USERS, FEEDS_EACH, SCRAPES_EACH, NEW_ENTRIES] = [5, 60, 8, 2];
const [LARGE_FEEDS, STARTS] = [6, 3];
/** Longer than any thread stays without work. */
const REST_MS = 15_000;
const SAMPLE_MS = 250;
const PATIENCE_MS = 900_000;

const flags = new Command('npm run bench:footprint --')
  .addOption(new Option('--only <part>', 'run one part').choices(['small', 'large']))
  .option('--eventstore <url>', 'run Feedlog on this EventStoreDB, in a fresh namespace')
  .option('--node-flags <flags>', "for Feedlog's process")
  .parse()
  .opts<{ only?: string; eventstore?: string; nodeFlags?: string }>();
const rows: Record<string, Row> = {};

async function withServer(work: (feedlog: FeedlogDriver) => Promise<void>) {
  const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
  const options = { ...flags, nodeFlags: nodeFlags(flags.nodeFlags), patienceMs: PATIENCE_MS };
  const feedlog = new FeedlogDriver(dir, new Api(await freePort()), options);
  try {
    await feedlog.start();
    await work(feedlog);
  } finally {
    await feedlog.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Records the highest sample of memory while `work` runs, and one after it. */
async function measure({ pids }: FeedlogDriver, name: string, goalMB: number, work?: () => Promise<unknown>) {
  const cpu = cpuSeconds(pids);
  const samples: ReturnType<typeof memory>[] = [];
  const sampler = setInterval(() => samples.push(memory(pids)), SAMPLE_MS);
  const ms = await timed(async () => work?.()).finally(() => clearInterval(sampler));
  const [peak] = (await Promise.all([...samples, memory(pids)])).sort((a, b) => b.total - a.total);
  const megabytes = Object.fromEntries(Object.entries(peak!).map(([program, bytes]) => [`${program} MB`, mb(bytes)]));
  rows[name] = { ...megabytes, ...(work && { s: round(ms / 1000, 1), 'CPU s': round(cpuSeconds(pids) - cpu, 1) }) };
  if (mb(peak!.total) > goalMB) process.exitCode = 1;
}

async function signUp(feedlog: FeedlogDriver, name: string) {
  const account = await feedlog.createUser(name);
  return { account, client: new Client(() => feedlog.api.base, account.headers.authorization.split(' ')[1]) };
}

async function smallServer(feedlog: FeedlogDriver, origin: Origin) {
  const row = (name: string, work?: () => Promise<unknown>) => measure(feedlog, name, GOALS_MB.small, work);
  const feeds = await origin.ask('addFeeds', USERS * FEEDS_EACH);
  const { searchWords } = await origin.ask('corpus');
  await row('just started, empty');
  const users = await pLimit(1).map(Array(USERS).keys(), async (n) => ({
    ...(await signUp(feedlog, `user${n}`)),
    own: feeds.slice(n * FEEDS_EACH, (n + 1) * FEEDS_EACH),
  }));
  const everyone = (work: (user: (typeof users)[number]) => Promise<unknown>) => Promise.all(users.map(work));
  const arrived = async (entries: number) => {
    await everyone(({ account }) =>
      waitFor('the entries', PATIENCE_MS, async () => (await feedlog.unreadTotal(account)) === FEEDS_EACH * entries),
    );
    await feedlog.caughtUp();
  };

  await row('five users import 300 feeds', async () => {
    await everyone(({ account, own }) => feedlog.importFeeds(account, opml(own)));
    await arrived(ENTRIES);
  });
  await origin.ask('publish', NEW_ENTRIES);
  await row('they poll, read, search and scrape', () =>
    Promise.all([
      everyone(({ account }) => feedlog.refreshAll(account)).then(() => arrived(ENTRIES + NEW_ENTRIES)),
      everyone(async ({ client, own }) => {
        for (const { id } of await client.list('/source')) await client.ok('GET', `/feed/${id}?limit=20`);
        for (const word of searchWords) await client.ok('GET', `/userfeeds?q=${word}`);
        for (const { f, site } of own.slice(0, SCRAPES_EACH)) {
          const request = { url: `${site}pages/${f}`, stages: ['seoKeywords', 'sentimentAnalysis'] };
          assert.equal((await client.ok('POST', '/scrape', request, { prefer: 'wait=120' })).status, 'completed');
        }
      }),
    ]),
  );
  await sleep(REST_MS);
  await row('idle afterwards');
}

async function startUp(feedlog: FeedlogDriver) {
  const [wall, cpu]: [number[], number[]] = [[], []];
  for (let count = 0; count < STARTS; count++) {
    await feedlog.stop();
    wall.push(await timed(() => feedlog.start()));
    cpu.push(cpuSeconds(feedlog.pids) * 1000);
  }
  const seconds = (times: number[]) => round(percentiles(times).p50ms / 1000);
  rows['start-up, with their data'] = { s: seconds(wall), 'CPU s': seconds(cpu) };
}

/** Items of 20 kB. The dash takes each text out of Latin-1, so that it needs two bytes a character in memory. */
function largeFeed(megabytes: number) {
  const [vocabulary, random] = [new Vocabulary(1), rng(1, megabytes)];
  const paragraph = () => `<p>${vocabulary.words(random, 150)} — ${vocabulary.words(random, 150)}</p>`;
  const contents = Array.from({ length: 100 }, () => Array.from({ length: 9 }, paragraph).join(''));
  const feedOf = (count: number) =>
    Buffer.from(rss(posts(1, count).map((post, n) => ({ ...post, content: `<p>${n}</p>${contents[n % 100]}` }))));
  const entries = Math.round((100 * megabytes * 1e6) / feedOf(100).length);
  return { body: feedOf(entries), entries };
}

async function largestFeeds(feedlog: FeedlogDriver, publisher: Publisher) {
  const users = await pLimit(1).map(Array(LARGE_FEEDS).keys(), (n) => signUp(feedlog, `user${n}`));
  const subscribe = (name: string, megabytes: number, atOnce: number) => {
    const { body, entries } = largeFeed(megabytes);
    return measure(feedlog, name, GOALS_MB.large, async () => {
      await pLimit(atOnce).map(users, async ({ client }) => {
        const { id } = await client.ok('POST', '/source', { url: publisher.page(body).url });
        await waitFor('the entries', PATIENCE_MS, async () => {
          const { unread, error } = await client.ok('GET', `/source/${id}`);
          assert.equal(error, null);
          return unread === entries;
        });
      });
      await feedlog.caughtUp();
    });
  };
  await subscribe('six feeds of 45 MB at once', 45, LARGE_FEEDS);
  await subscribe('six of 40 MB in turn', 40, 1);
}

if (flags.only !== 'large') {
  const origin = new Origin(USERS * FEEDS_EACH, 1);
  await withServer(async (feedlog) => {
    await smallServer(feedlog, origin);
    await startUp(feedlog);
  }).finally(() => origin.stop());
}
if (flags.only !== 'small') {
  const publisher = await new Publisher().start();
  await withServer((feedlog) => largestFeeds(feedlog, publisher)).finally(() => publisher.stop());
}
console.table(rows);
console.log(`The goals are ${GOALS_MB.small} MB for the small server, and ${GOALS_MB.large} MB for the largest feeds.`);
