// A crawl of a large site, against single scrapes of the same pages. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.js';
import { freePort } from '../support/databases/mongod.js';
import { crawl, Site } from '../support/site.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { mb, round, sum } from './race/figures.js';
import { nodeFlags } from './race/options.js';
import { memory } from './race/usage.js';
import { measure, scrapeAll } from './page-rate.js';

const PAGES = Number(process.env.PAGES ?? 10_000);
const LEAST_RATE = 0.8;
/** Of the server's memory, from the first half of the crawl to the second. */
const MOST_GROWTH = 0.1;
const [MENU_LINKS, OWN_LINKS, SAMPLES] = [20, 10, 10];
const SINGLES = Math.ceil(PAGES / 10);
const OPTIONS = { render: 'never', stages: [] };

const numbers = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

/** Each page has the same menu, and links to ten pages further down, which wrap around at the end of the site. */
function linksOf(path: string) {
  const page = Number(path.slice(1));
  if (!Number.isInteger(page)) return undefined;
  return [...numbers(0, MENU_LINKS), ...numbers(page * OWN_LINKS + 1, OWN_LINKS)].map((to) => `/${to % PAGES}`);
}

const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
const feedlog = new FeedlogDriver(dir, new Api(await freePort()), {
  nodeFlags: nodeFlags(process.env.NODE_FLAGS),
  eventstore: process.env.TEST_EVENTSTORE_URL,
  patienceMs: 60_000,
});
const site = await new Site(linksOf).start();
const signUp = async (name: string) =>
  new Client(() => feedlog.api.base, (await feedlog.createUser(name)).headers.authorization.split(' ')[1]);

/** Projections work in delayed batches, so each measurement lasts until they have caught up. */
const measureAll = (pages: number, work: () => Promise<void>) =>
  measure(pages, feedlog.pids[0]!, () => work().then(() => feedlog.caughtUp()));

async function singleScrapes(name: string) {
  const [user, urls] = [await signUp(name), numbers(0, SINGLES).map((page) => `${site.origin}/${page}`)];
  const figures = await measureAll(SINGLES, () => scrapeAll(user, urls, OPTIONS));
  assert.equal((await user.list('/scrape?status=completed&limit=1000')).length, SINGLES);
  return figures;
}

async function wholeCrawl() {
  const user = await signUp('crawler');
  const samples: { pages: number; 'server MB': number; 'mongod MB': number }[] = [];
  site.requests.length = 0;
  const figures = await measureAll(PAGES, async () => {
    const path = await crawl(user, `${site.origin}/0`, { ...OPTIONS, limit: PAGES });
    for (let status = 'in_progress'; status === 'in_progress';) {
      await sleep(500);
      const view = await user.ok('GET', path);
      status = view.status;
      if (view.completed < ((samples.length + 1) * PAGES) / SAMPLES) continue;
      const { total, mongod = 0 } = await memory(feedlog.pids);
      samples.push({ pages: view.completed, 'server MB': mb(total - mongod), 'mongod MB': mb(mongod) });
    }
  });
  assert.deepEqual([samples.at(-1)?.pages, site.fetched.length, new Set(site.fetched).size], [PAGES, PAGES, PAGES]);
  return { figures, samples };
}

try {
  console.log(await feedlog.start(), `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
  await singleScrapes('warm-up');
  const before = await singleScrapes('before');
  const { figures, samples } = await wholeCrawl();
  const after = await singleScrapes('after');
  console.table({ 'single scrapes, before': before, 'the crawl': figures, 'single scrapes, after': after });
  const ofSingles = (column: keyof typeof figures) => sum([before[column], after[column]]) / 2;
  const rate = figures['pages a second'] / ofSingles('pages a second');
  const byCpu = ofSingles('CPU ms a page') / figures['CPU ms a page'];
  console.log(`${round(rate)} of the rate of single scrapes (the goal is ${LEAST_RATE}); ${round(byCpu)} by CPU time.`);

  console.table(samples);
  const peak = (some: typeof samples) => Math.max(...some.map((sample) => sample['server MB']));
  const growth = peak(samples) / peak(samples.filter(({ pages }, index) => index === 0 || pages < 0.6 * PAGES)) - 1;
  console.log(
    `The server's peak grew by ${round(100 * growth, 1)}% in the second half (at most ${100 * MOST_GROWTH}%).`,
  );
  process.exitCode = rate >= LEAST_RATE && growth <= MOST_GROWTH ? 0 : 1;
} finally {
  site.stop();
  await feedlog.stop();
  rmSync(dir, { recursive: true, force: true });
}
