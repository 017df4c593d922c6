import { writeFileSync } from 'node:fs';
import { FeedlogDriver } from './drivers/feedlog.js';
import { hasMiniflux, HOW_TO_GET_MINIFLUX, MinifluxDriver } from './drivers/miniflux.js';
import { readOptions } from './options.js';
import { authorityFile } from './origin/distance.js';
import { type Report, savedMiniflux } from './report.js';
import { run } from './run.js';
import { table } from './table.js';
import { interruption } from './wait.js';

const options = readOptions();
const report: Report = {};
const save = () => options.json && writeFileSync(options.json, JSON.stringify(report, null, 2) + '\n');
const distantSettings = (dir: string) =>
  options.distant && {
    // Each of Miniflux's workers waits for one host at a time.
    miniflux: { SSL_CERT_FILE: authorityFile(dir), WORKER_POOL_SIZE: '512' },
    feedlog: { NODE_EXTRA_CA_CERTS: authorityFile(dir) },
  };

try {
  if (options.minifluxFrom) report.miniflux = savedMiniflux(options.minifluxFrom, options);
  if (options.only === 'miniflux' && !hasMiniflux) throw new Error(HOW_TO_GET_MINIFLUX);
  save(); // A path that cannot be written should fail now, not after the race.
} catch (error) {
  console.error((error as Error).message);
  process.exit(2);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());

if (options.only !== 'feedlog' && !report.miniflux) {
  if (hasMiniflux)
    report.miniflux = await run(options, (dir, api) => new MinifluxDriver(dir, api, distantSettings(dir)?.miniflux));
  else console.log(`${HOW_TO_GET_MINIFLUX}\nRunning Feedlog alone.`);
  save();
}
if (options.only !== 'miniflux' && !interruption.signal.aborted) {
  report.feedlog = await run(
    options,
    (dir, api) => new FeedlogDriver(dir, api, options, distantSettings(dir)?.feedlog),
  );
  save();
}
console.log(table(report, options));
process.exit(Object.keys({ ...report.miniflux?.failures, ...report.feedlog?.failures }).length ? 1 : 0);
