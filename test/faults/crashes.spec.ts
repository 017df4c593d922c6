import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { rng } from '../bench/race/origin/random.js';
import { Feedlog } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { article, ended, gated, scrape, scraped } from '../support/scraping.js';
import { until } from '../support/until.js';
import { MixedLoad } from './support/mixed-load.js';
import { itInFull, SEED } from './support/options.js';
import { signalMongod } from './support/private-mongod.js';
import { Probe } from './support/probe.js';
import { Sites } from './support/sites.js';

const chromium = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });
const probe = new Probe();
const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(probe.settings);
const browser = join(feedlog.dataDir, 'chromium');
writeFileSync(browser, `#!/bin/sh\necho $$ > '${browser}.pid'\nexec '${chromium}' "$@"\n`, { mode: 0o755 });
feedlog.settings.CHROMIUM_BIN = browser;

it('keeps what it has shown when mongod is killed the moment after', async () => {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
  const [{ id }] = await user.list('/userfeeds');
  const comments = [];
  for (const message of ['One', 'Two', 'Three', 'Four']) {
    comments.push(await user.ok('POST', '/comment', { feed: id, message }));
    expect(await user.list(`/feed/${id}`)).toEqual(comments);
  }
  expect(signalMongod(feedlog, 'SIGKILL')).toBe(true);
  await until(async () => (await user.get(`/feed/${id}`)).status === 200);
  expect(await user.list(`/feed/${id}`)).toEqual(comments);
});

it("answers 503 for a request whose worker thread crashes, and repeats a task's step", async () => {
  const user = await feedlog.user();
  const { url } = publisher.feed(posts(1, 2));
  for (const [task, request, status] of [
    ['diffFeed', () => user.send('POST', '/source', { url }), 201],
    ['find', () => user.get('/userfeeds?q=post'), 200],
  ] as const) {
    probe.crashNext(task);
    expect((await request()).body).toMatchObject({ status: 503, detail: expect.stringContaining('thread crashed') });
    expect((await request()).status).toBe(status);
  }
  probe.crashNext('readPage');
  expect((await scraped(user, publisher.page(article()).url, { stages: [] })).status).toBe('completed');
  expect(feedlog.output.match(/A worker thread crashed"/g)).toHaveLength(3);
});

itInFull("loses nothing when every thread is ended under load, the log's writer included", async () => {
  const load = await MixedLoad.on(feedlog, new Sites(publisher), rng(SEED));
  for (let times = 0; times < 5; times++) {
    await load.write(30);
    expect(await probe.endThreads(feedlog)).toBeGreaterThan(0);
  }
  await load.write(30);
  await load.audit();
});

itInFull('answers 503 while mongod is stalled for longer than any lease, and loses nothing', async () => {
  const load = await MixedLoad.on(feedlog, new Sites(publisher), rng(SEED));
  await load.write(30);
  expect(signalMongod(feedlog, 'SIGSTOP')).toBe(true);
  try {
    // The signal takes a moment to stop every thread.
    await until(async () => (await feedlog.anonymous.get('/health/ready')).status === 503);
    for (const began = Date.now(); Date.now() - began < 20_000;) {
      for (const { body } of await Promise.all([
        feedlog.anonymous.get('/health/ready'),
        load.actors[0]!.user.get('/source'),
      ]))
        expect(body).toMatchObject({ status: 503, detail: expect.stringMatching(/MongoDB|read model is catching up/) });
    }
  } finally {
    signalMongod(feedlog, 'SIGCONT');
  }
  await load.write(30);
  await load.audit();
});

(chromium ? describe : describe.skip)(chromium ? 'Chromium' : 'Chromium (skipped: it is not installed)', () => {
  itInFull('is killed in mid-page, and the task completes in another', async () => {
    const [user, page] = [await feedlog.user(), gated(publisher)];
    const path = await scrape(user, page.url, { render: 'always', stages: [] });
    await until(() => page.waiting.size > 0, 90_000);
    process.kill(Number(readFileSync(`${browser}.pid`, 'utf8')), 'SIGKILL');
    const failed = await until(async () => (await feedlog.operator.list('/admin/jobs')).find(({ error }) => error));
    expect(failed.error).toMatch(/browser|Chromium/);
    page.headers = { 'content-type': 'text/html' };
    page.open();
    const { results } = await ended(user, path);
    expect((await user.ok('GET', results.content)).renderedBy).toBe('browser');
  });
});
