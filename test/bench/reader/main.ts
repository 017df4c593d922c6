// Times the web reader in Chromium, beside Miniflux's own pages on the same generated feeds.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Page } from 'playwright-core';
import { freePort } from '../../support/databases/mongod.js';
import { DESKTOP, launchBrowser } from '../../web/support/browser.js';
import { Api } from '../race/api.js';
import type { Account, Driver } from '../race/drivers/driver.js';
import { FeedlogDriver } from '../race/drivers/feedlog.js';
import { hasMiniflux, HOW_TO_GET_MINIFLUX, MinifluxDriver } from '../race/drivers/miniflux.js';
import { percentiles, round } from '../race/figures.js';
import { ENTRIES } from '../race/origin/generator.js';
import { opml, Origin } from '../race/origin/origin.js';
import { waitFor } from '../race/wait.js';
import { measureLongList } from './long-list.js';
import { type Landmarks, Stopwatch } from './stopwatch.js';

const FEEDS = Number(parseArgs({ options: { feeds: { type: 'string', default: '1000' } } }).values.feeds);
if (!Number.isInteger(FEEDS) || FEEDS < 2) throw new Error('--feeds must be a whole number of 2 or more.');
const PATIENCE_MS = 900_000;
/** Between two steps, as a quick reader would wait. */
const PAUSE_MS = 250;

interface Product {
  driver: (dir: string, api: Api) => Driver;
  landmarks: Landmarks;
  unreadPath: string;
  prepare?: (api: Api, user: Account) => Promise<unknown>;
  afterwards?: (page: Page, api: Api) => Promise<unknown>;
}

const MINIFLUX: Product = {
  driver: (dir, api) => new MinifluxDriver(dir, api),
  landmarks: { list: '.entry-item', article: 'body:has(.entry-content) h1' },
  unreadPath: '/unread',
  // The same first page as Feedlog's. By default Miniflux shows the oldest 100.
  prepare: (api, user) =>
    api.text(user, {
      method: 'PUT',
      path: `/v1/users/${(user as Account & { id: number }).id}`,
      body: { entries_per_page: 50, entry_sorting_direction: 'desc' },
    }),
};

const FEEDLOG: Product = {
  driver: (dir, api) => new FeedlogDriver(dir, api, { nodeFlags: [], patienceMs: PATIENCE_MS }),
  landmarks: { list: '.entry-row', article: '.article:has(.rich-text > *) #article-title' },
  unreadPath: '/',
  afterwards: async (page, api) => console.table(await measureLongList(page, api.base, FEEDS * ENTRIES)),
};

/** The first two runs warm up. */
async function repeat(runs: number, run: () => Promise<number>) {
  const times = [];
  while (times.length < runs + 2) times.push(await run().finally(() => sleep(PAUSE_MS)));
  return percentiles(times.slice(2));
}

async function measurePages(page: Page, { landmarks, unreadPath }: Product, api: Api, user: Account) {
  const stopwatch = await new Stopwatch(page).install(landmarks);
  await page.goto(`${api.base}/#/sign-in`);
  await page.fill('[name=username]', user.username);
  await page.fill('[name=password]', user.password);
  await stopwatch.afterKeys(['Enter'], 'list');
  const load = await repeat(9, () => stopwatch.afterLoad(api.base + unreadPath, 'list'));
  const visit = await repeat(9, async () => {
    await page.keyboard.type('gb');
    await page.getByRole('heading', { name: 'Starred' }).waitFor();
    await page.waitForLoadState();
    await sleep(PAUSE_MS);
    return stopwatch.afterKeys(['g', 'u'], 'list');
  });
  await stopwatch.afterKeys(['j', 'o'], 'article');
  await sleep(PAUSE_MS);
  const next = await repeat(25, () => stopwatch.afterKeys(['j'], 'article'));
  return {
    'the unread list, on loading the page': load,
    'the unread list, from another view': visit,
    'the next article': next,
  };
}

async function measure(product: Product) {
  const dir = mkdtempSync(join(tmpdir(), 'race-'));
  const origin = new Origin(FEEDS, 1);
  const feeds = await origin.ask('addFeeds', FEEDS);
  const driver = product.driver(dir, new Api(await freePort()));
  const browser = await launchBrowser();
  try {
    console.log(`${await driver.start()}: ${FEEDS} feeds, ${FEEDS * ENTRIES} unread entries`);
    const user = await driver.createUser('reader');
    await driver.importFeeds(user, opml(feeds));
    await waitFor('the entries', PATIENCE_MS, async () => (await driver.unreadTotal(user)) === FEEDS * ENTRIES);
    await driver.caughtUp?.();
    await driver.settle?.();
    await product.prepare?.(driver.api, user);
    const page = await browser.newPage(DESKTOP);
    const times = await measurePages(page, product, driver.api, user);
    await product.afterwards?.(page, driver.api);
    return times;
  } finally {
    await browser.close();
    await driver.stop();
    origin.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

if (!hasMiniflux) console.log(`${HOW_TO_GET_MINIFLUX}\nRunning Feedlog alone.`);
const theirs = hasMiniflux ? await measure(MINIFLUX) : undefined;
const rows = Object.entries(await measure(FEEDLOG)).map(([name, { p50ms, p99ms }]) => {
  const other = theirs?.[name as keyof typeof theirs].p50ms;
  const beside = other && { 'Miniflux, median': other, 'times as fast': round(other / p50ms, 1) };
  return [name, { 'ms, median': p50ms, slowest: p99ms, ...beside }];
});
console.table(Object.fromEntries(rows));
