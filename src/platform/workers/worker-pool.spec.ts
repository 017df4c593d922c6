import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TaskTooCostly, WorkerPool } from './worker-pool.js';

const folder = mkdtempSync(join(tmpdir(), 'feedlog-pool-'));
const file = pathToFileURL(join(folder, 'work.mjs'));
const pool = new WorkerPool();
const run = (name: string, owner: string, seconds: number, signal?: AbortSignal) =>
  pool.run<(input: number) => number>({ file, name, owner, seconds, signal }, 21);

beforeAll(() =>
  writeFileSync(
    file,
    `export const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
     export const double = (n) => 2 * n;`,
  ),
);
afterAll(async () => {
  await pool.onApplicationShutdown();
  rmSync(folder, { recursive: true });
});

it('stops a task that takes too long, and goes on', async () => {
  await expect(run('hang', 'ann', 0.3)).rejects.toThrow(TaskTooCostly);
  expect(await run('double', 'ann', 30)).toBe(42);
});

it("lets a task pass any number of another owner's that hang", async () => {
  const cancel = new AbortController();
  setMaxListeners(0, cancel.signal);
  let ended = 0;
  for (let n = 0; n < 20; n++) run('hang', 'ann', 50, cancel.signal).catch(() => ended++);
  await new Promise((resolve) => setImmediate(resolve));
  expect([await run('double', 'bob', 30), ended]).toEqual([42, 0]);
  cancel.abort();
});
