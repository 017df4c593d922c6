import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './api.js';
import type { Driver } from './drivers/driver.js';
import { FeedlogDriver } from './drivers/feedlog.js';
import { mb } from './figures.js';
import { Meter } from './meter.js';
import type { Options } from './options.js';
import { Origin } from './origin/origin.js';
import type { Result } from './report.js';
import { GROUPS } from './scenarios/list.js';
import { Race, type Scenario } from './scenarios/race.js';
import { interruption } from './wait.js';

/** Takes one product through the scenarios, with an origin and a data folder of its own. */
export async function run(options: Options, makeDriver: (dir: string, api: Api) => Driver): Promise<Result> {
  const { scale, seed, seconds, rows, distant } = options;
  const dir = mkdtempSync(join(tmpdir(), 'race-'));
  // The port is held until the origin has taken its own.
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const driver = makeDriver(dir, new Api((holder.address() as AddressInfo).port));
  const origin = new Origin(options.feeds, seed, distant && dir);
  const meter = new Meter(driver, origin);
  const result: Result = {
    product: '',
    at: new Date().toISOString(),
    settings: { scale, seed, seconds, rows, distant, cores: availableParallelism() },
    rows: meter.rows,
    failures: {},
  };

  const chosen = (group: Scenario[]) =>
    group.filter(({ name, feedlogOnly }) => rows.includes(name) && (!feedlogOnly || driver instanceof FeedlogDriver));

  async function play(race: Race, group: Scenario[]) {
    for (const { name, run } of chosen(group)) {
      interruption.signal.throwIfAborted();
      await run(race).catch((error: unknown) => {
        console.error(`${name} FAILED:`, error);
        result.failures[name] = String(error);
        if (name === 'ingest') throw new Error('No row can run without the ingest.');
      });
    }
  }

  async function scenarios() {
    const feeds = await origin.ask('addFeeds', options.feeds);
    const corpus = await origin.ask('corpus');
    await once(holder.close(), 'close');
    result.product = await driver.start();
    console.log(
      `\n${result.product}: ${feeds.length} feeds, ${corpus.entries} entries, ${mb(corpus.htmlBytes)} MB of HTML`,
    );
    const race = new Race(options, driver, origin, meter, feeds, corpus, await driver.createUser('reader'));
    meter.record('memory at start', { total: await meter.sampleMemory() });
    // Memory and disk are taken before any wide row can add to them.
    await meter.watchMemory('memory', () => play(race, GROUPS.core));
    await meter.pauseAndRecordDisk();
    if (!chosen(GROUPS.wide).length) return;
    await driver.resume();
    await meter.watchMemory('memory, wide', () => play(race, GROUPS.wide));
  }

  try {
    await Promise.race([scenarios(), once(interruption.signal, 'abort').then(() => Promise.reject('Interrupted.'))]);
  } catch (error) {
    console.error(error);
    result.failures.run = String(error);
  } finally {
    await driver.stop();
    meter.record('whole run', { wallS: Math.round((Date.now() - Date.parse(result.at)) / 1e3) });
    origin.stop();
    if (options.keep) console.log(`Kept ${dir}`);
    else rmSync(dir, { recursive: true, force: true });
  }
  return result;
}
