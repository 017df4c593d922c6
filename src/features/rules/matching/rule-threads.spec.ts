import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { RuleThreads } from './rule-threads.js';

const folder = mkdtempSync(join(tmpdir(), 'feedlog-rules-'));
const file = pathToFileURL(join(folder, 'work.mjs'));
const shared = new WorkerPool();
const threads = new RuleThreads(shared);
const run = (name: string, owner: string, { isSlow = false, seconds = 30 } = {}) =>
  threads.run<() => number>({ file, name, owner, seconds }, undefined, () => isSlow);

beforeAll(() =>
  writeFileSync(
    file,
    `import { threadId } from 'node:worker_threads';
     export const thread = () => threadId;
     export const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
  ),
);
afterAll(async () => {
  await Promise.all([shared.onApplicationShutdown(), threads.onApplicationShutdown()]);
  rmSync(folder, { recursive: true });
});

it('moves users whose task was slow or too costly to one thread that no other user gets', async () => {
  await expect(run('hang', 'ann', { seconds: 0.1 })).rejects.toThrow(TaskTooCostly);
  const usual = await run('thread', 'bob', { isSlow: true });
  const [ann, bob, eve] = await Promise.all(['ann', 'bob', 'eve'].map((user) => run('thread', user)));
  expect([bob, eve]).toEqual([ann, usual]);
  expect(ann).not.toBe(usual);
});
