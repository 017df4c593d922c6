import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TaskTooCostly, WorkerPool } from './worker-pool.js';

const folder = mkdtempSync(join(tmpdir(), 'feedlog-pool-'));
const file = pathToFileURL(join(folder, 'work.mjs'));
let pool: WorkerPool;
const run = (name: string, owner: string, seconds: number, signal?: AbortSignal, host?: string) =>
  pool.run<(input: number) => number>({ file, name, owner, seconds, signal, host }, 21);

beforeAll(() =>
  writeFileSync(
    file,
    `import { threadId } from 'node:worker_threads';
     export const thread = () => threadId;
     export const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
     export const double = (n) => 2 * n;`,
  ),
);
beforeEach(() => void (pool = new WorkerPool()));
afterEach(() => pool.onApplicationShutdown());
afterAll(() => rmSync(folder, { recursive: true }));

it('stops a task that takes too long, and goes on', async () => {
  await expect(run('hang', 'ann', 0.3)).rejects.toThrow(TaskTooCostly);
  expect(await run('double', 'ann', 30)).toBe(42);
});

it.each<[string, (n: number) => [owner: string, host: string]]>([
  ['one owner on many hosts', (n) => ['ann', `host-${n}.test`]],
  ['many owners on one host', (n) => [`user-${n}`, 'slow.test']],
])('runs a task while those of %s hang', async (_, sharesOf) => {
  const cancel = new AbortController();
  setMaxListeners(0, cancel.signal);
  let ended = 0;
  for (let n = 0; n < 20; n++) {
    const [owner, host] = sharesOf(n);
    run('hang', owner, 50, cancel.signal, host).catch(() => ended++);
  }
  await new Promise((resolve) => setImmediate(resolve));
  expect([await run('double', 'bob', 30, undefined, 'quick.test'), ended]).toEqual([42, 0]);
  cancel.abort();
});

it('gives shared work to the owner with the fewest tasks', async () => {
  const running = run('double', 'ann', 30);
  expect([pool.leastBusy(['ann', 'bob']), pool.leastBusy(['bob', 'ann'])]).toEqual(['bob', 'bob']);
  await running;
});

it('gives very large inputs a new thread each, and one turn at a time, with owners alternating', async () => {
  const steps: string[] = [];
  const threads = ['ann', 'ann', 'bob'].map((owner) => {
    const call = { file, name: 'thread', owner, seconds: 30, bytes: 9e6 };
    return pool.inTurn(call, () => {
      steps.push(owner);
      return pool.run<() => number>(call, undefined).finally(() => steps.push('end'));
    });
  });
  expect(new Set(await Promise.all(threads)).size).toBe(3);
  expect(steps).toEqual(['ann', 'end', 'bob', 'end', 'ann', 'end']);
});
