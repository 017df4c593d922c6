import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { interruption } from '../wait.js';

const START_PATIENCE_MS = 120_000;

/** A program that runs in `dir`, with its output in `dir/name.log`. */
export class ServerProcess {
  private child?: ChildProcess;

  constructor(
    private readonly dir: string,
    private readonly name: string,
  ) {}

  get pid() {
    return this.child!.pid!;
  }

  private get running() {
    return this.child?.pid !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Resolves once `probe` does. */
  async launch(file: string, args: string[], options: SpawnOptions, probe: () => Promise<unknown>) {
    interruption.signal.throwIfAborted(); // A restart under way would leave a server behind.
    const log = join(this.dir, `${this.name}.log`);
    const fd = openSync(log, 'a');
    this.child = spawn(file, args, { cwd: this.dir, stdio: ['ignore', fd, fd], ...options });
    closeSync(fd);
    await once(this.child, 'spawn');
    for (const began = Date.now(); this.running && Date.now() - began < START_PATIENCE_MS; await sleep(20)) {
      const [{ status }] = await Promise.allSettled([probe()]);
      if (status === 'fulfilled') return;
    }
    throw new Error(`${this.name} did not start:\n${readFileSync(log, 'utf8')}`);
  }

  async end(signal: NodeJS.Signals) {
    if (!this.running) return;
    this.child!.kill(signal);
    await once(this.child!, 'exit');
  }
}
