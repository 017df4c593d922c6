import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from './api.js';
import type { Driver } from './drivers/driver.js';
import { mb } from './figures.js';
import { Meter } from './meter.js';
import type { Options } from './options.js';
import { Origin } from './origin/origin.js';
import type { Result } from './report.js';
import { coreScenarios } from './scenarios/core.js';
import { Race } from './scenarios/race.js';

export const interruption = new AbortController();

/** Takes one product through the scenarios, with an origin and a data folder of its own. */
export async function run(options: Options, makeDriver: (dir: string, api: Api) => Driver): Promise<Result> {
  const { scale, seed, seconds, skip } = options;
  const dir = mkdtempSync(join(tmpdir(), 'race-'));
  // The port is held until the origin has taken its own.
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const driver = makeDriver(dir, new Api((holder.address() as AddressInfo).port));
  const origin = new Origin(options.feeds, seed);
  const meter = new Meter(driver, origin);
  const result: Result = {
    product: '',
    at: new Date().toISOString(),
    settings: { scale, seed, seconds, skip, cores: availableParallelism() },
    rows: meter.rows,
    failures: [],
  };

  async function scenarios() {
    const feeds = await origin.ask('addFeeds', options.feeds);
    const corpus = await origin.ask('corpus');
    await once(holder.close(), 'close');
    result.product = await driver.start();
    console.log(
      `\n${result.product}: ${feeds.length} feeds, ${corpus.entries} entries, ${mb(corpus.htmlBytes)} MB of HTML`,
    );
    const race = new Race(options, driver, origin, meter, feeds, corpus, await driver.createUser('reader'));
    await meter.watchMemory(() => coreScenarios(race));
    meter.recordDisk('disk at end');
  }

  try {
    await Promise.race([scenarios(), once(interruption.signal, 'abort').then(() => Promise.reject('Interrupted.'))]);
  } catch (error) {
    console.error(error);
    result.failures.push(String(error));
  } finally {
    await driver.stop();
    origin.stop();
    if (options.keep) console.log(`Kept ${dir}`);
    else rmSync(dir, { recursive: true, force: true });
  }
  return result;
}
