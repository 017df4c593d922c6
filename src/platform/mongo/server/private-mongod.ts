import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../primitives/problems.js';
import { loopbackAddress, socketAddress, type MongodAddress } from './mongod-address.js';
import { spawnMongod, type MongodProcess } from './mongod-process.js';
import { stopStrayMongod } from './stray-mongod.js';

export interface PrivateMongodOptions {
  binary: string;
  /** A folder for mongod alone. The caller makes sure that no other server is using it. */
  dir: string;
  report: (level: 'info' | 'warn' | 'error', line: string) => void;
  /** Called when the running mongod's files were damaged, and are deleted. It is not restarted: start a new one. */
  onDataLost: () => void;
  /** Called when mongod's process has been created, and before it takes connections. */
  onSpawn?: () => void;
}

export interface PrivateMongod {
  uri: string;
  stop(): Promise<void>;
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
const STEADY_AFTER_MS = 5000;
const TRIES_WHILE_LOCKED = 5;
/** How WiredTiger, mongod's storage engine, reports a damaged file. */
const DAMAGE = /checksum error|corrupt(?:ed|ion)|WT_TRY_SALVAGE|does not appear to be a WiredTiger file/i;

/** Starts a mongod that only this user can reach, and keeps it running on the same uri until it is stopped. */
export async function startPrivateMongod(options: PrivateMongodOptions): Promise<PrivateMongod> {
  await mkdir(options.dir, { recursive: true, mode: 0o700 });
  const folder = await realpath(options.dir);
  await stopStrayMongod(folder, (line) => options.report('info', line));
  const address = await (process.platform === 'win32' ? loopbackAddress(folder) : socketAddress(folder));
  const supervisor = new Supervisor({ ...options, dir: folder }, address);
  await supervisor.start();
  return { uri: address.uri, stop: () => supervisor.stop() };
}

class Supervisor {
  private readonly stopping = new AbortController();
  private current?: MongodProcess;

  constructor(
    private readonly options: PrivateMongodOptions,
    private readonly address: MongodAddress,
  ) {}

  async start(): Promise<void> {
    try {
      await this.launch().catch(async (error: unknown) => {
        if (!(await this.deleteIfDamaged())) throw error;
        await this.launch();
      });
    } catch (error) {
      await this.stop();
      throw error;
    }
    void this.keepRunning();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.current?.stop();
    await this.address.remove?.();
  }

  private async launch(): Promise<void> {
    const { binary, dir } = this.options;
    for (let tries = 1; ; tries++) {
      this.stopping.signal.throwIfAborted();
      this.current = spawnMongod(binary, dir, this.address.args);
      this.options.onSpawn?.();
      if (await this.current.ready) return this.address.secure?.();
      const ending = await this.current.ended;
      // A mongod that was killed a moment ago holds the folder until its last thread has gone.
      if (!ending.includes('DBPathInUse') || tries === TRIES_WHILE_LOCKED) {
        throw new Error(`mongod could not start: ${binary} ${ending}\n${advice(ending, dir)}`);
      }
      await sleep(FIRST_PAUSE_MS * tries);
    }
  }

  private async keepRunning(): Promise<void> {
    const { signal } = this.stopping;
    const report: PrivateMongodOptions['report'] = (level, line) => {
      if (!signal.aborted) this.options.report(level, line);
    };
    for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const since = Date.now();
      const ending = await this.current?.ended;
      if (await this.deleteIfDamaged().catch(() => false)) return this.options.onDataLost();
      report('warn', `Restarting mongod, which ${ending}`);
      if (Date.now() - since > STEADY_AFTER_MS) pause = FIRST_PAUSE_MS;
      try {
        await sleep(pause, undefined, { signal });
        await this.launch();
        report('info', 'mongod is running again.');
      } catch (error) {
        report('error', messageOf(error));
        await this.current?.stop();
      }
    }
  }

  /** All that mongod holds can be built again from the event log. Its own log, and its password on Windows, are kept. */
  private async deleteIfDamaged(): Promise<boolean> {
    const { dir, report } = this.options;
    await this.current?.stop();
    if (!DAMAGE.test((await this.current?.ended) ?? '')) return false;
    report(
      'error',
      `MongoDB's files are damaged, as ${join(dir, 'mongod.log')} shows. Deleting them, and building the read models ` +
        'again from the event log. No data is lost, but check the disk.',
    );
    const files = (await readdir(dir)).filter((name) => !/^(mongod\.log|password)/.test(name));
    for (const name of files) await rm(join(dir, name), { recursive: true, force: true });
    return true;
  }
}

function advice(ending: string, dir: string): string {
  if (ending.includes('DBPathInUse')) return `Another mongod is using ${dir}. Stop it first.`;
  if (ending.includes('No space left')) return `The disk that holds ${dir} is full. Make room on it.`;
  if (/Permission denied|read-only/i.test(ending)) return `This user must be able to write to everything in ${dir}.`;
  if (/SIGILL|code (-\d+|2|12[67])\b/.test(ending)) {
    return 'This mongod does not run here. Set MONGOD_BIN to one that does, or MONGODB_URI to a running MongoDB.';
  }
  return (
    `Its log is ${join(dir, 'mongod.log')}. If its data is from another version of MongoDB, stop Feedlog, ` +
    `delete ${dir} and start again: Feedlog rebuilds it from the event log, and users stay logged in.`
  );
}
