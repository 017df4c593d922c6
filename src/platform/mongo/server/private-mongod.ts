import { mkdir, realpath } from 'node:fs/promises';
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
  report: (line: string) => void;
}

export interface PrivateMongod {
  uri: string;
  stop(): Promise<void>;
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
const STEADY_AFTER_MS = 5000;
const TRIES_WHILE_LOCKED = 5;

/** Starts a mongod that only this user can reach, and keeps it running on the same uri until it is stopped. */
export async function startPrivateMongod({ binary, dir, report }: PrivateMongodOptions): Promise<PrivateMongod> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const folder = await realpath(dir);
  await stopStrayMongod(folder, report);
  const address = await (process.platform === 'win32' ? loopbackAddress(folder) : socketAddress(folder));
  const supervisor = new Supervisor({ binary, dir: folder, report }, address);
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
      await this.launch();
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
    const report = (line: string): void => {
      if (!signal.aborted) this.options.report(line);
    };
    let pause = FIRST_PAUSE_MS;
    let running = true;
    while (!signal.aborted) {
      if (running) {
        const since = Date.now();
        report(`Restarting mongod, which ${await this.current?.ended}`);
        if (Date.now() - since > STEADY_AFTER_MS) pause = FIRST_PAUSE_MS;
      }
      try {
        await sleep(pause, undefined, { signal });
        await this.launch();
        running = true;
        report('mongod is running again.');
      } catch (error) {
        running = false;
        report(messageOf(error));
        await this.current?.stop();
      }
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    }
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
    `Its log is ${join(dir, 'mongod.log')}. If its data is damaged or from another version of MongoDB, stop Feedlog, ` +
    `delete ${dir} and start again: Feedlog rebuilds it from the event log, and users stay logged in.`
  );
}
