import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../primitives/problems.js';
import { tryLock, type Lock } from './file-lock.js';

/** Makes the data folder if it is missing, and keeps other Feedlog processes out of it until released. */
export function lockDataDir(dir: string): Lock {
  const path = resolve(dir);
  let lock: Lock | undefined;
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    lock = tryLock(join(path, 'feedlog.lock'));
  } catch (cause) {
    throw new Error(`DATA_DIR must be a folder that this user can write to: ${path} (${messageOf(cause)}).`, {
      cause,
    });
  }
  if (!lock) {
    throw new Error(
      `The data folder ${path} is in use by another Feedlog process. Stop it, or set another DATA_DIR. ` +
        'The embedded log serves one process: several that work together need EVENTSTORE_URL and MONGODB_URI.',
    );
  }
  return lock;
}
