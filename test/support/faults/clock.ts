import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Moves the date of a server that is started with `settings`. Its timers keep their real pace. */
export class Clock {
  private readonly folder = mkdtempSync(join(tmpdir(), 'feedlog-clock-'));
  private readonly file = join(this.folder, 'offset');
  private offset = 0;

  constructor() {
    this.advance(0);
    afterAll(() => rmSync(this.folder, { recursive: true }));
  }

  get settings() {
    const preload = `
      import { readFileSync } from 'node:fs';
      const { now } = Date;
      globalThis.Date = new Proxy(Date, { construct: (Real, given, target) => Reflect.construct(Real, given.length ? given : [Date.now()], target) });
      let offset = 0;
      Date.now = () => {
        // The file is removed while the server is still stopping.
        try { offset = Number(readFileSync(${JSON.stringify(this.file)}, 'utf8')); } catch {}
        return now() + offset;
      };`;
    return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` };
  }

  now() {
    return Date.now() + this.offset;
  }

  advance(ms: number) {
    writeFileSync(`${this.file}.new`, String((this.offset += ms)));
    renameSync(`${this.file}.new`, this.file);
  }
}
