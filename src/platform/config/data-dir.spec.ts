import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runWithModule } from '../../../test/support/module-process.js';
import { lockDataDir } from './data-dir.js';

const root = mkdtempSync(join(tmpdir(), 'feedlog-lock-'));
afterAll(() => rmSync(root, { recursive: true }));

it('makes a folder for its owner alone, and keeps it until released', () => {
  const dir = join(root, 'new', 'data');
  const lock = lockDataDir(dir);
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(() => lockDataDir(dir)).toThrow(`${dir} is in use`);
  lock.release();
  lockDataDir(dir).release();
});

it('holds for a process that drops the lock object, and is free at once when that process is killed', async () => {
  const dir = join(root, 'killed');
  const code = `built.lockDataDir(${JSON.stringify(dir)}); setInterval(() => { gc(); console.log('held'); }, 20);`;
  const holder = runWithModule('platform/config/data-dir.js', code, { ...process.env, NODE_OPTIONS: '--expose-gc' });
  try {
    await holder.nextLine();
    await holder.nextLine();
    expect(() => lockDataDir(dir)).toThrow('is in use');
  } finally {
    await holder.kill();
  }
  lockDataDir(dir).release();
});

it('names DATA_DIR when it is not a folder', () => {
  writeFileSync(join(root, 'file'), '');
  expect(() => lockDataDir(join(root, 'file'))).toThrow(/^DATA_DIR must be a folder/);
});
