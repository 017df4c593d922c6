import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, inflateSync } from 'node:zlib';
import Database from 'better-sqlite3';

/** How data that is deflated at level 1 begins. */
const DEFLATED = Buffer.from([0x78, 0x01]);
/** A row that is longer may go on in other pages. */
const PAGE_ROW_BYTES = 15_000;

/** The regular files in a folder. One that is deleted meanwhile is left out. */
export function filesIn(folder: string): Buffer[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) => {
    try {
      return [readFileSync(join(folder, name))];
    } catch (error) {
      if (['ENOENT', 'EISDIR', 'ENXIO'].includes(error.code)) return [];
      throw error;
    }
  });
}

/** The bytes of an embedded log's files, and all that can be inflated from them, whether or not a row still owns it. */
export function embeddedLogText(folder: string): string {
  const files = filesIn(folder);
  const database = new Database(join(folder, 'events.sqlite'), { readonly: true });
  const long = database.prepare<[], Buffer>(
    `SELECT data FROM events WHERE typeof(data) = 'blob' AND length(data) > ${PAGE_ROW_BYTES}`,
  );
  const parts = [
    ...files,
    ...files.flatMap(inflatedParts),
    ...long
      .pluck()
      .all()
      .map((data) => inflateSync(data)),
  ];
  database.close();
  return parts.map((part) => part.toString('latin1')).join();
}

function inflatedParts(file: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let at = file.indexOf(DEFLATED); at >= 0; at = file.indexOf(DEFLATED, at + 1)) {
    // What follows a fragment is no deflated data, so shorter pieces are tried until one inflates.
    for (let length = 16_384; length >= 64; length /= 2) {
      try {
        parts.push(inflateSync(file.subarray(at, at + length), { finishFlush: constants.Z_SYNC_FLUSH }));
        break;
      } catch {
        continue;
      }
    }
  }
  return parts;
}
