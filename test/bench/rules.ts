// What 100 rules add to an ingest, and how long it takes to apply one. docs/performance.md has the method.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.js';
import { freePort } from '../support/databases/mongod.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { ENTRIES } from './race/origin/generator.js';
import { opml, Origin } from './race/origin/origin.js';
import { Vocabulary } from './race/origin/vocabulary.js';
import { cpuSeconds } from './race/usage.js';

const GOALS = { ingestRatio: 1.5, applySeconds: 2 };
const [FEEDS, RULES, SEED] = [Number(process.env.FEEDS ?? 1000), 100, 1];
/** Each is in about 1% of entries. */
const words = new Vocabulary(SEED).searchable(2500, 2 * RULES);

const CONDITIONS = {
  query: (a: string, b: string) => ({ q: `${a} OR title:${b}` }),
  'title pattern': (a: string, b: string) => ({ pattern: { field: 'title', regex: `(?i)\\b(${a}|${b})\\b` } }),
  'content pattern': (a: string, b: string) => ({ pattern: { field: 'content', regex: `(?i)${a}|${b}` } }),
};

/** Half have a query, 40 a pattern on the title and 10 one on the content. Half mute, and the others label or star. */
function ruleNumber(n: number) {
  const kind = n < 50 ? 'query' : n < 90 ? 'title pattern' : 'content pattern';
  const actions = n % 2 ? { read: true } : n % 10 ? { label: `Topic ${n % 20}` } : { star: true };
  return { ...CONDITIONS[kind](words[2 * n]!, words[2 * n + 1]!), actions };
}

type Measure = (work: () => Promise<unknown>) => Promise<{ seconds: number; 'CPU seconds': number }>;

/** Imports the feeds into a new server that has this many rules, and then hands its user to `next`. */
async function ingest(rules: number, next?: (user: Client, measure: Measure) => Promise<void>) {
  const dir = mkdtempSync(join(tmpdir(), 'feedlog-bench-'));
  const feedlog = new FeedlogDriver(dir, new Api(await freePort()), { nodeFlags: [], patienceMs: 600_000 });
  const origin = new Origin(FEEDS, SEED);
  const measure: Measure = async (work) => {
    const [cpu, began] = [cpuSeconds(feedlog.pids), performance.now()];
    await work();
    const seconds = (performance.now() - began) / 1000;
    return { seconds: +seconds.toFixed(2), 'CPU seconds': +(cpuSeconds(feedlog.pids) - cpu).toFixed(2) };
  };
  try {
    await feedlog.start();
    const account = await feedlog.createUser('reader');
    const user = new Client(() => feedlog.api.base, account.headers.authorization.split(' ')[1]);
    for (let n = 0; n < rules; n++) await user.ok('POST', '/rules', ruleNumber(n));
    const feeds = await origin.ask('addFeeds', FEEDS);
    const figures = await measure(async () => {
      await feedlog.importFeeds(account, opml(feeds));
      // A rule with no condition matches every entry that the user has been given.
      while ((await user.ok('POST', '/rules/preview?limit=1', {})).matched < FEEDS * ENTRIES) await sleep(250);
      while ((await feedlog.projections()).some(({ lag }) => lag > 0)) await sleep(100);
    });
    const { total: unread } = await user.ok('GET', '/unread');
    assert.equal(unread < FEEDS * ENTRIES, rules > 0);
    await next?.(user, measure);
    return { ...figures, unread };
  } finally {
    origin.stop();
    await feedlog.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

const applied: Record<string, { seconds: number; matched: number }> = {};
const plain = await ingest(0, async (user, measure) => {
  for (const [kind, conditions] of Object.entries(CONDITIONS)) {
    const { id } = await user.ok('POST', '/rules', { ...conditions(words[0]!, words[1]!), actions: { label: kind } });
    let matched = 0;
    const figures = await measure(async () => ({ matched } = await user.ok('POST', `/rules/${id}/apply`)));
    assert.ok(matched > 0);
    applied[kind] = { ...figures, matched };
  }
});
const ruled = await ingest(RULES);

const ratio = ruled.seconds / plain.seconds;
const slowest = Math.max(...Object.values(applied).map(({ seconds }) => seconds));
console.log(`Taking in ${FEEDS * ENTRIES} entries:`);
console.table({ 'no rules': plain, [`${RULES} rules`]: ruled });
console.log('Applying one rule to them:');
console.table(applied);
console.log(`The rules make the ingest take ${ratio.toFixed(2)} times as long. The goal is ${GOALS.ingestRatio}.`);
console.log(`Applying one takes at most ${slowest} s. The goal is ${GOALS.applySeconds}.`);
process.exitCode = ratio <= GOALS.ingestRatio && slowest < GOALS.applySeconds ? 0 : 1;
