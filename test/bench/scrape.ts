// Whole scraping tasks through HTTP, against a plain Readability script that only extracts. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Readability } from '@mozilla/readability';
import { JSDOM, VirtualConsole } from 'jsdom';
import { Client } from '../support/client.js';
import { corpusDir, corpusHas } from '../support/corpus.js';
import { freePort } from '../support/databases/mongod.js';
import { Publisher } from '../support/publisher.js';
import { article } from '../support/scraping.js';
import { measure, scrapeAll } from './page-rate.js';
import { readPages } from './quality-corpus.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { nodeFlags } from './race/options.js';

const { eventstore } = parseArgs({ options: { eventstore: { type: 'string' } } }).values;
const GOAL = 2;
const WAITED_GOAL_MS = 50;
const WAITED_SCRAPES = Number(process.env.WAITED_SCRAPES ?? 200);
const WARM_UP_PAGES = 20;
const ROUNDS = Number(process.env.ROUNDS ?? 5);
// The pages name outside hosts, so they must never reach a browser.
const OPTIONS = { render: 'never', stages: ['seoKeywords', 'sentimentAnalysis'] };

/** By default jsdom runs no script and loads nothing. */
function extract({ html, url }: { html: string; url: string }) {
  const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
  return new Readability(window.document).parse();
}

/** One at a time, as a caller who waits for each would send them. The first half only warms up. */
async function waitedScrapes(user: Client, url: string, options: object) {
  const times = [];
  for (let count = 0; count < 2 * WAITED_SCRAPES; count++) {
    const began = performance.now();
    const task = await user.ok('POST', '/scrape', { url, ...options }, { prefer: 'wait=30' });
    times.push(performance.now() - began);
    assert.equal(task.status, 'completed');
  }
  const sorted = times.slice(WAITED_SCRAPES).sort((a, b) => a - b);
  const percentile = (share: number) => Number(sorted[Math.floor(sorted.length * share)]!.toFixed(1));
  return { 'median ms': percentile(0.5), '95th percentile ms': percentile(0.95) };
}

async function runFeedlog(pages: { html: string }[]) {
  const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
  const options = { eventstore, nodeFlags: nodeFlags(process.env.NODE_FLAGS), patienceMs: 60_000 };
  const feedlog = new FeedlogDriver(dir, new Api(await freePort()), options);
  const signUp = async (name: string) =>
    new Client(() => feedlog.api.base, (await feedlog.createUser(name)).headers.authorization.split(' ')[1]);
  const site = await new Publisher().start();
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  const urls = pages.map(({ html }) => Object.assign(site.page(Buffer.from(html)), { headers }).url);
  try {
    await feedlog.start();
    await scrapeAll(await signUp('warm-up'), urls.slice(0, WARM_UP_PAGES), OPTIONS);
    const user = await signUp('timed');
    const all = Array<string[]>(ROUNDS).fill(urls).flat();
    const figures = await measure(all.length, feedlog.pids[0]!, () => scrapeAll(user, all, OPTIONS));
    const tasks = await user.list('/scrape?status=completed&limit=1000');
    assert.equal(tasks.filter(({ results }) => results.content && results.seoKeywords).length, all.length);
    const scored = tasks.filter(({ results }) => results.sentimentAnalysis).length;
    console.log(`${scored} of ${all.length} tasks have a sentiment; it is skipped for a page that is not in English.`);
    const small = Object.assign(site.page(article()), { headers }).url;
    const waiter = await signUp('waiter');
    const waited = {
      'a small page, content alone': await waitedScrapes(waiter, small, { stages: [] }),
      'a small page, the default stages': await waitedScrapes(waiter, small, {}),
    };
    return { figures, waited };
  } finally {
    site.stop();
    await feedlog.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

if (!corpusHas('pages')) throw new Error(`CORPUS_DIR (${corpusDir}) has no pages; see docs/text-processing.md.`);
const pages = readPages();
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`);
const { figures: feedlog, waited } = await runFeedlog(pages);
pages.slice(0, WARM_UP_PAGES).forEach(extract);
const readability = await measure(pages.length, process.pid, () => pages.forEach(extract));
console.table({ 'Feedlog, whole tasks': feedlog, 'Readability on jsdom': readability });
const speed = feedlog['pages a second'] / readability['pages a second'];
const cpu = readability['CPU ms a page'] / feedlog['CPU ms a page'];
console.log(
  `${speed.toFixed(1)} times the pages a second (the goal is ${GOAL}), and ${cpu.toFixed(1)} times by CPU time.`,
);
console.table(waited);
console.log(`These are scrapes with Prefer: wait. The goal is a median under ${WAITED_GOAL_MS} ms.`);
const isPrompt = Object.values(waited).every((times) => times['median ms'] < WAITED_GOAL_MS);
process.exitCode = speed >= GOAL && isPrompt ? 0 : 1;
