import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Feedlog } from '../../support/feedlog.js';
import { until } from '../../support/until.js';

/** A document that begins with this holds its worker thread until that is ended. */
export const ENDLESS = '<!-- TAKES FOR EVER -->';
export const MIB = 1024 * 1024;

/** `held` is the main thread's heap and buffers after a collection, in bytes. */
export type Usage = Record<'held' | 'rss' | 'handles' | 'files' | 'threads', number>;

/** Reaches into a server that is started with `settings`. */
export class Probe {
  private readonly folder = mkdtempSync(join(tmpdir(), 'feedlog-probe-'));
  readonly settings = {
    NODE_OPTIONS: `--expose-gc --import=${new URL('probe-preload.js', import.meta.url).href}`,
    PROBE_DIR: this.folder,
  };

  constructor() {
    afterAll(() => rmSync(this.folder, { recursive: true }));
  }

  measure(feedlog: Feedlog): Promise<Usage> {
    return this.ask(feedlog, 'measure');
  }

  /** Ends every worker thread, busy or not, and gives their number. */
  endThreads(feedlog: Feedlog): Promise<number> {
    return this.ask(feedlog, 'endThreads');
  }

  /** The next thread that is to run the function `task` crashes instead. */
  crashNext(task: string) {
    writeFileSync(join(this.folder, `crash-${task}`), '');
  }

  private async ask(feedlog: Feedlog, command: string) {
    const answer = join(this.folder, 'answer');
    rmSync(answer, { force: true });
    writeFileSync(join(this.folder, 'command'), command);
    feedlog.process.kill('SIGUSR2');
    await until(() => existsSync(answer));
    return JSON.parse(readFileSync(answer, 'utf8'));
  }
}
