import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const STOP_GRACE_MS = 10_000;

/** mongod writes its pid to mongod.lock only well into its start, so the server notes it too. */
export function noteMongod(dir: string, pid: number): void {
  try {
    writeFileSync(join(dir, 'mongod.pid'), `${pid}\n`);
  } catch {
    // mongod is about to fail in the same way, and says why.
  }
}

/** Stops a mongod of `dir` whose server was killed. The caller must be the only user of `dir`. */
export async function stopStrayMongod(dir: string, report: (line: string) => void): Promise<void> {
  // Windows ends a child with its parent.
  if (process.platform === 'win32') return;
  for (const file of ['mongod.pid', 'mongod.lock']) {
    const pid = Number(await readFile(join(dir, file), 'utf8').catch(() => ''));
    if (!(await isMongodOf(dir, pid))) continue;
    report(`Stopping the mongod that an earlier run left behind (pid ${pid}).`);
    await endWith('SIGTERM', dir, pid);
    await endWith('SIGKILL', dir, pid);
  }
}

async function endWith(signal: NodeJS.Signals, dir: string, pid: number): Promise<void> {
  if (!(await isMongodOf(dir, pid))) return;
  try {
    process.kill(pid, signal);
    process.kill(pid, 'SIGCONT');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
  const deadline = Date.now() + STOP_GRACE_MS;
  while (Date.now() < deadline && (await isMongodOf(dir, pid))) await sleep(20);
}

/** Pids are reused and folders are copied, so only the command line that Feedlog gave it proves which process this is. */
async function isMongodOf(dir: string, pid: number): Promise<boolean> {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  return (await commandLine(pid).catch(() => '')).includes(` --dbpath ${dir} --quiet `);
}

async function commandLine(pid: number): Promise<string> {
  if (process.platform === 'linux') return (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ');
  return (await promisify(execFile)('ps', ['-ww', '-o', 'args=', '-p', String(pid)])).stdout;
}
