import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Commands } from './server.js';

export type Outline = ReturnType<Commands['addFeeds']>[number];
export type Corpus = ReturnType<Commands['corpus']>;

/** The server of the generated feeds. It takes one command at a time. */
export class Origin {
  private readonly child;
  private readonly exited = new AbortController();
  private readonly ready;

  /** With a folder for `certificates`, the hosts are distant. */
  constructor(feeds: number, seed: number, certificates = '') {
    this.child = fork(new URL('./server.ts', import.meta.url), [feeds, seed, certificates].map(String));
    this.child.on('exit', () => this.exited.abort(new Error('The origin exited.')));
    this.ready = this.reply();
  }

  async ask<C extends keyof Commands>(command: C, ...args: Parameters<Commands[C]>) {
    await this.ready;
    this.child.send({ command, args });
    return (await this.reply()) as ReturnType<Commands[C]>;
  }

  stop() {
    this.child.kill();
  }

  private async reply(): Promise<unknown> {
    const [{ result }] = await once(this.child, 'message', { signal: this.exited.signal });
    return result;
  }
}

export const opml = (feeds: Outline[]) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0"><head><title>race</title></head><body>\n${feeds
    .map((f) => `<outline type="rss" text="${f.title}" title="${f.title}" xmlUrl="${f.url}" htmlUrl="${f.site}"/>\n`)
    .join('')}</body></opml>\n`;
