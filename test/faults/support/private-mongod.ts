import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { stopStrayMongod } from '../../../src/platform/mongo/server/stray-mongod.js';
import type { Feedlog } from '../../support/feedlog.js';

const folderOf = ({ dataDir }: Feedlog) => join(realpathSync(dataDir), 'mongo');

/** False if the server has no mongod just now. Pids are reused, so the process must name the server's own folder. */
export function signalMongod(feedlog: Feedlog, signal: NodeJS.Signals) {
  try {
    const pid = Number(readFileSync(join(folderOf(feedlog), 'mongod.pid'), 'utf8'));
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(folderOf(feedlog)) && process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Ends a server in any state, and a mongod that has outlived it. */
export async function discard(feedlog: Feedlog) {
  await feedlog.stop('SIGKILL');
  signalMongod(feedlog, 'SIGKILL');
  if (existsSync(folderOf(feedlog))) await stopStrayMongod(folderOf(feedlog), () => undefined);
}
