import { buffer } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { messageOf } from '../../../platform/primitives/problems.js';
import { UnreadableArchive } from '../archive/archive.js';

const MAX_UNPACKED_MIB = 256;
/** FreshRSS writes a file for each feed. */
const MAX_FILES = 25_000;
/** Folders, and what file managers add when they pack one. */
const NO_DATA = /\/$|(^|\/)(__MACOSX\/|\.DS_Store$|\._|Thumbs\.db$|desktop\.ini$)/;

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

/** Unpacks one file at a time, in memory. yauzl refuses a file that is larger than its entry says. */
export async function* unzip(bytes: Uint8Array): AsyncGenerator<{ name: string; bytes: Uint8Array }> {
  try {
    const zip = await fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    if (zip.entryCount > MAX_FILES) throw new Error(`it has more than ${MAX_FILES.toLocaleString('en')} files`);
    let unpacked = 0;
    for await (const entry of zip.eachEntry()) {
      if (NO_DATA.test(entry.fileName)) continue;
      if (entry.isEncrypted()) throw new Error('it has a password');
      unpacked += entry.uncompressedSize;
      if (unpacked > MAX_UNPACKED_MIB * 2 ** 20) throw new Error(`it unpacks to more than ${MAX_UNPACKED_MIB} MiB`);
      yield { name: entry.fileName, bytes: await buffer(await zip.openReadStreamPromise(entry)) };
    }
  } catch (error) {
    throw new UnreadableArchive(`The zip cannot be read: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}
