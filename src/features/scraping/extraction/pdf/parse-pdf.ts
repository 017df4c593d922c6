import { fork } from 'node:child_process';
import { text } from 'node:stream/consumers';
import type { Unreadable } from '../read-page.js';
import type { Line } from './pdf-layout.js';

export const MAX_MEMORY_MIB = 1024;
/** Less than a step has in its worker thread, so that the process always ends first. */
export const MAX_SECONDS = 25;
const PROGRAM = new URL('./pdf-process.js', import.meta.url);

export interface ParsedPdf {
  pages: Line[][];
  links: Set<string>;
  info: Partial<Record<'Title' | 'Author' | 'Subject' | 'Language', unknown>>;
}

/**
 * Runs pdf.js in a process of its own. A small PDF can inflate into gigabytes of buffers, which a thread's heap limit does
 * not count, and which the allocator does not give back when the thread ends.
 */
export function parsePdf(bytes: Uint8Array): Promise<ParsedPdf | Unreadable> {
  const child = fork(PROGRAM, {
    serialization: 'advanced',
    execArgv: [],
    env: {},
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const errors = child.stderr ? text(child.stderr) : Promise.resolve('');
  return new Promise<ParsedPdf | Unreadable>((resolve, reject) => {
    child.on('error', reject).once('message', resolve).send(bytes);
    child.once('close', (_, signal) => {
      const message = `Reading the PDF took more than ${MAX_SECONDS} seconds or ${MAX_MEMORY_MIB} MiB of memory.`;
      // V8 aborts when its heap is full.
      if (signal === 'SIGKILL' || signal === 'SIGABRT') resolve({ unreadable: 'too_complex', message });
      else errors.then((output) => reject(new Error(`The PDF parser failed. ${output.slice(-2000)}`)), reject);
    });
  }).finally(() => child.kill('SIGKILL'));
}
