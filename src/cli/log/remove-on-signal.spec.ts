import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const BUILT = new URL('../../../dist/cli/log/remove-on-signal.js', import.meta.url);

it('removes the file, and lets the signal end the process', () => {
  const folder = mkdtempSync(join(tmpdir(), 'feedlog-'));
  const file = join(folder, 'partial');
  writeFileSync(file, '');
  const program = `(await import('${BUILT}')).removeOnSignal(process.argv[1]); process.kill(process.pid); setTimeout(Date, 60_000)`;
  const { signal } = spawnSync(process.execPath, ['--input-type=module', '-e', program, file]);
  expect([signal, existsSync(file)]).toEqual(['SIGTERM', false]);
  rmSync(folder, { recursive: true });
});
