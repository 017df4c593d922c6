// CPU, memory and disk, read from Linux's /proc and the file system.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mb, sum } from './figures.js';

function describeProcess(pid: string) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
    const fields = rest!.split(' ').map(Number);
    // utime, stime, and the same for reaped children, in 1/100 s.
    return [{ pid: Number(pid), name: name!, parent: fields[1], cpu: sum(fields.slice(11, 15)) / 100 }];
  } catch {
    return []; // It has just ended.
  }
}

/** The roots and all their descendants. */
function processes(roots: number[]) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describeProcess);
  const tree = all.filter(({ pid }) => roots.includes(pid));
  for (const member of tree)
    tree.push(...all.filter(({ parent, pid }) => parent === member.pid && !roots.includes(pid)));
  return tree;
}

export const cpuSeconds = (roots: number[]) => sum(processes(roots).map(({ cpu }) => cpu));

/** What the processes have passed to `write` calls, to files and sockets alike. */
export const bytesWritten = (roots: number[]) =>
  sum(processes(roots).map(({ pid }) => Number(/^wchar: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))![1])));

export function machineCpuSeconds() {
  const [user, nice, system, , , irq, softirq, steal] = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 9);
  return sum([user, nice, system, irq, softirq, steal].map(Number)) / 100;
}

/** Bytes of PSS, in total and by program. That counts shared buffers once, and the page cache not at all. */
export async function memory(roots: number[]) {
  const sample: Record<string, number> & { total: number } = { total: 0 };
  for (const { pid, name } of processes(roots)) {
    const text = await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => '');
    const bytes = 1024 * Number(/^Pss:\s+(\d+)/m.exec(text)?.[1] ?? 0);
    sample.total += bytes;
    sample[name] = (sample[name] ?? 0) + bytes;
  }
  return sample;
}

/** `journal` tells the write-ahead files from the data. */
export function disk(folder: string, journal: RegExp) {
  const size = { data: 0, journal: 0 };
  const walk = (file: string) => {
    const stat = lstatSync(join(folder, file), { throwIfNoEntry: false });
    if (stat?.isDirectory()) for (const name of readdirSync(join(folder, file))) walk(join(file, name));
    else if (stat) size[journal.test(file) ? 'journal' : 'data'] += stat.blocks * 512;
  };
  walk('');
  return { dataMB: mb(size.data), journalMB: mb(size.journal) };
}
