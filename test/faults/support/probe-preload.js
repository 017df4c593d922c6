// Loaded into the server by `Probe`, to do from within what no request can.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

const { Buffer, process } = globalThis;
const file = (name) => join(process.env.PROBE_DIR, name);

export function hang() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

export function crash() {
  process.exit(1);
}

function measure(threads) {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const handles = process.getActiveResourcesInfo().length;
  return { held: heapUsed + external, rss, handles, files: readdirSync('/proc/self/fd').length, threads: threads.size };
}

if (isMainThread) {
  const threads = new Set();
  process.on('worker', (thread) => threads.add(thread.once('exit', () => threads.delete(thread))));
  const commands = {
    measure: () => measure(threads),
    endThreads: async () => (await Promise.all([...threads].map((thread) => thread.terminate()))).length,
  };
  process.on('SIGUSR2', async () => {
    writeFileSync(file('writing'), JSON.stringify(await commands[readFileSync(file('command'), 'utf8')]()));
    renameSync(file('writing'), file('answer'));
  });

  // No known document is slow to parse, so a task whose input has the mark is swapped for one that is.
  const { Piscina } = await import('piscina');
  const { run } = Piscina.prototype;
  Piscina.prototype.run = function (input, options) {
    const swap = (name) => run.call(this, null, { ...options, filename: import.meta.url, name });
    const has = (value) =>
      value instanceof Uint8Array && Buffer.from(value.subarray(0, 999)).includes('TAKES FOR EVER');
    if (has(input) || Object.values(input ?? {}).some(has)) return swap('hang');
    if (!existsSync(file(`crash-${options.name}`))) return run.call(this, input, options);
    rmSync(file(`crash-${options.name}`));
    return swap('crash');
  };
}
