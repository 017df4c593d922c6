// Disk, memory, start-up and latency over simulated years with retention. docs/retention.md has the method.
import pLimit from 'p-limit';
import { Clock } from '../support/faults/clock.js';
import { Feedlog } from '../support/feedlog.js';
import { type Page, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { int, pick, rng } from './race/origin/random.js';
import { disk, memory } from './race/usage.js';

const YEARS = Number(process.env.YEARS ?? 5);
const FEEDS = Number(process.env.FEEDS ?? 200);
const USERS = Number(process.env.USERS ?? 20);
const STEP_DAYS = Number(process.env.STEP_DAYS ?? 60);
const [RETENTION_DAYS, NEW_PER_STEP, OFFERED, READERS_PER_FEED, WORDS, SAMPLES] = [90, 20, 25, 3, 300, 50];

const clock = new Clock();
const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(clock.settings);
const random = rng(1);
const limit = pLimit(8);
const print = (cells: unknown[]) =>
  process.stderr.write(`${cells.map((cell) => String(cell).padStart(12)).join('')}\n`);

/** The same post always has the same text. */
function post(feed: number, n: number) {
  const words = rng(feed, n);
  const text = Array.from({ length: WORDS }, () => `w${int(words, 1, 5000).toString(36)}`).join(' ');
  return { guid: `${feed}-${n}`, content: `<p>${text}</p>` };
}

function publish(page: Page, feed: number, step: number) {
  const newest = OFFERED + step * NEW_PER_STEP;
  page.publish(Array.from({ length: OFFERED }, (_, index) => post(feed, newest - index)));
}

async function milliseconds(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function medianMs(work: () => Promise<unknown>) {
  const times = [];
  while (times.length < SAMPLES) times.push(await milliseconds(work));
  return times.sort((a, b) => a - b)[SAMPLES / 2]!.toFixed(1);
}

it(`runs ${FEEDS} feeds and ${USERS} users for ${YEARS} years`, async () => {
  // An API key outlasts the clock's jumps, where a login would expire.
  const users = await limit.map(Array.from({ length: USERS }), async () => {
    const user = await feedlog.user();
    return user.as((await user.ok('POST', '/apikeys', { name: 'Benchmark' })).token);
  });
  const feeds = await limit.map(Array.from({ length: FEEDS }), async (_, feed) => {
    const page = publisher.page('');
    publish(page, feed, 0);
    const readers = new Set(Array.from({ length: READERS_PER_FEED }, (_, index) => users[(feed + index) % USERS]!));
    const sources = [];
    for (const user of readers) sources.push({ user, id: (await user.ok('POST', '/source', { url: page.url })).id });
    return { page, ...sources[0]! };
  });

  print(['year', 'pruned', 'data MB', 'journal MB', 'memory MB', 'start ms', 'list ms', 'search ms', 'mark ms']);
  for (let [year, step] = [1, 1]; year <= YEARS; year++) {
    let pruned = 0;
    for (; step * STEP_DAYS <= year * 365; step++) {
      clock.advance(STEP_DAYS * 86_400_000);
      await limit.map(feeds, ({ page, user, id }, feed) => {
        publish(page, feed, step);
        return user.ok('POST', `/source/${id}/refresh`);
      });
      await limit.map(users, async (user) => {
        const { items } = await user.ok('GET', '/userfeeds?content=false');
        await user.ok('PUT', `/userfeed/${pick<{ id: string }>(random, items).id}`, { is_starred: true });
        await user.ok('POST', '/userfeeds/read', {});
      });
      pruned += (await feedlog.operator.ok('POST', '/admin/prune', { olderThanDays: RETENTION_DAYS })).entries;
    }
    await until(async () => (await feedlog.operator.list('/admin/projections')).every(({ lag }) => lag === 0));
    const { total } = await memory([feedlog.process.pid!]);
    const user = users[0]!;
    const [{ id }] = (await user.ok('GET', '/userfeeds')).items;
    let is_read = true;
    const latencies = [
      await medianMs(() => user.ok('GET', '/userfeeds')),
      await medianMs(() => user.ok('GET', '/userfeeds?q=w10')),
      await medianMs(() => user.ok('PUT', `/userfeed/${id}`, { is_read: (is_read = !is_read) })),
    ];
    await feedlog.stop();
    const { dataMB, journalMB } = disk(feedlog.dataDir, /journal|-wal$|diagnostic/);
    const startMs = await milliseconds(() => feedlog.start());
    print([year, pruned, dataMB, journalMB, Math.round(total / 1e6), Math.round(startMs), ...latencies]);
    expect(pruned).toBeGreaterThan(0);
  }
}, 3_600_000);
