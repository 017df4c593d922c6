import { createWriteStream, existsSync, realpathSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { removeOnSignal } from './remove-on-signal.js';

/**
 * Writes an export to `file`, compressed if its name ends in `.gz`, or for `-` to standard output. An export holds
 * password hashes, so only its owner may read the file. A failure leaves the last good file as it was.
 */
export async function writeExport(text: AsyncIterable<string>, file: string): Promise<void> {
  const writeTo = (output: Writable): Promise<void> =>
    /\.gz$/i.test(file) ? pipeline(text, createGzip(), output) : pipeline(text, output);
  if (file === '-') return writeTo(process.stdout);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) return writeTo(createWriteStream(file));
  // A rename would replace a link, and leave the file behind it as it was.
  const target = existsSync(file) ? realpathSync(file) : file;
  const partial = `${target}.${process.pid}.partial`;
  removeOnSignal(partial);
  try {
    await writeTo(createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }));
    await rename(partial, target);
  } finally {
    await rm(partial, { force: true });
  }
}
