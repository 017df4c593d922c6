import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { MongodLog } from './mongod-log.js';
import { noteMongod, STOP_GRACE_MS } from './stray-mongod.js';

const START_LIMIT_MS = 300_000;

const ENGINE = [
  // Small, since Feedlog caches busy documents and the operating system caches files. mongod's own option cannot go
  // this low.
  'cache_size=64M',
  // Only a third of it stays filled. The rest is room for the largest documents while they are being written.
  'eviction_target=35,eviction_dirty_target=20,eviction_dirty_trigger=70',
  'eviction_updates_target=20,eviction_updates_trigger=70',
  // The default, 33,000, takes 70 MB, and Feedlog's connections need a few dozen.
  'session_max=1000',
  // By default an empty database takes 200 MB of journal files.
  'log=(file_max=10MB,prealloc=false)',
  'eviction=(threads_min=1,threads_max=4)',
];

const LEAN_ARGS = [
  ['--quiet'],
  ['--noscripting'],
  // The slow-query log would hold users' text.
  ['--slowOpSampleRate', '0'],
  ['--wiredTigerCollectionBlockCompressor', 'snappy'],
  ['--wiredTigerEngineConfigString', ENGINE.join()],
  ['--setParameter', 'diagnosticDataCollectionEnabled=false'],
  // Old versions of documents serve only snapshot reads, which Feedlog does not make.
  ['--setParameter', 'minSnapshotHistoryWindowInSeconds=0'],
].flat();

export interface MongodProcess {
  /** True once it takes connections, or false if it ended first. */
  ready: Promise<boolean>;
  /** How it ended, followed by its own reason. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** Runs mongod once, on the data in `dir`. */
export function spawnMongod(binary: string, dir: string, addressArgs: string[]): MongodProcess {
  const child = spawn(binary, ['--dbpath', dir, ...LEAN_ARGS, ...addressArgs], {
    stdio: ['ignore', 'pipe', 'pipe'],
    // Its own process group (on Windows, its own console) keeps Ctrl-C from it while the server still needs it.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const terminate = (): boolean => child.kill('SIGTERM');
  process.once('exit', terminate);
  if (child.pid !== undefined) noteMongod(dir, child.pid);

  const log = new MongodLog(join(dir, 'mongod.log'));
  child.on('error', (error) => log.add(error.message));
  const ended = new Promise<string>((resolve) => {
    child.once('close', (code, signal) => {
      process.off('exit', terminate);
      resolve(`${signal ? `was ended by ${signal}` : `exited with code ${code}`}\n${log.reason}`.trim());
    });
  });

  const tooSlow = setTimeout(() => {
    log.add(`It took no connections within ${START_LIMIT_MS / 1000} s.`);
    child.kill('SIGKILL');
  }, START_LIMIT_MS);
  const ready = new Promise<boolean>((resolve) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        log.add(line);
        if (line.includes('"Waiting for connections"')) resolve(true);
      });
    }
    child.once('close', () => resolve(false));
  }).finally(() => clearTimeout(tooSlow));

  async function stop(): Promise<void> {
    terminate();
    const force = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    await ended;
    clearTimeout(force);
  }
  return { ready, ended, stop };
}
