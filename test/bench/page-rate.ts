// What the benchmarks of scraping and of crawling share.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Client } from '../support/client.js';
import { cpuSeconds } from './race/usage.js';

export async function measure(pages: number, pid: number, work: () => unknown) {
  const [began, cpu] = [performance.now(), cpuSeconds([pid])];
  await work();
  return {
    pages,
    'pages a second': Number((pages / ((performance.now() - began) / 1000)).toFixed(1)),
    'CPU ms a page': Number((((cpuSeconds([pid]) - cpu) * 1000) / pages).toFixed(1)),
  };
}

/** Posts a task for each address, and waits until all have ended. */
export async function scrapeAll(user: Client, urls: string[], options: object) {
  await pLimit(8).map(urls, (url) => user.ok('POST', '/scrape', { url, ...options }));
  for (const status of ['pending', 'in_progress']) {
    while ((await user.ok('GET', `/scrape?status=${status}&limit=1`)).items.length > 0) await sleep(100);
  }
}
