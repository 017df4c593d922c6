import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { lockDataDir } from '../../platform/config/data-dir.js';
import type { Settings } from '../../platform/config/settings.js';
import { DatabaseClaim } from '../../platform/event-log/database-claim.js';
import type { EventLog, LogRecord } from '../../platform/event-log/event-log.js';
import type { EventStore } from '../../platform/event-log/event-store.js';
import { IDENTITY_STREAM, identityHistory, isHousekeeping, logCreated } from '../../platform/event-log/log-identity.js';
import { CleanupStack } from '../cleanup-stack.js';
import { commandSettings, ProgressCounter, withLog } from './log-command.js';
import { type ExportEnd, readExport } from './log-file.js';
import { removeOnSignal } from './remove-on-signal.js';
import { OrderedWriter } from './log-writer.js';

const OTHER_DATA =
  'The event log already holds other data, and nothing was imported. Import into an empty one: a new DATA_DIR, or on ' +
  'EventStoreDB a new EVENTSTORE_NAMESPACE.';

type CheckedExport = ExportEnd & { path: string };

/** Fills an empty log from `file`, or for `-` from standard input. Run again, it goes on where it stopped. */
export async function importLog(file: string): Promise<void> {
  const settings = commandSettings();
  const cleanup = new CleanupStack();
  try {
    if (!settings.EVENTSTORE_URL) {
      const lock = lockDataDir(settings.DATA_DIR);
      cleanup.defer(() => lock.release());
    }
    const checked = await check(await asRegularFile(file, settings, cleanup));
    await withLog(settings, (log, store) => fill(log, store, checked));
    if (settings.MONGODB_URI)
      console.error('If that MongoDB has served another log, start one process with `feedlog serve --afresh`.');
  } finally {
    await cleanup.close();
  }
}

/** The whole export is checked before any of it is written, so a pipe's content goes into a file first. */
async function asRegularFile(file: string, { DATA_DIR }: Settings, cleanup: CleanupStack): Promise<string> {
  if (file !== '-' && statSync(file).isFile()) return file;
  if (file === '-' && process.stdin.isTTY) throw new Error('Name the file to import, or pipe it in.');
  const copy = join(DATA_DIR, 'import.partial');
  await mkdir(DATA_DIR, { recursive: true, mode: 0o700 });
  cleanup.defer(() => rm(copy, { force: true }));
  removeOnSignal(copy);
  await pipeline(file === '-' ? process.stdin : createReadStream(file), createWriteStream(copy, { mode: 0o600 }));
  return copy;
}

async function check(path: string): Promise<CheckedExport> {
  const progress = new ProgressCounter('Checked');
  return { path, ...(await readExport(path, () => progress.count(1))) };
}

async function fill(log: EventLog, store: EventStore, checked: CheckedExport): Promise<void> {
  const { path, sha256: checksum, records, removed } = checked;
  const history = await identityHistory(store);
  const began = history.find((event) => event.type === 'LogImportBegan');
  if (began ? began.data.checksum !== checksum : !(await contentOf(log).next()).done) throw new Error(OTHER_DATA);
  if (began && began !== history.at(-1)) return console.error('This export has already been imported here.');
  if (log.shared && !(await new DatabaseClaim(store).take(`import of ${checksum}`)))
    throw new Error('Feedlog is running on this event log. Stop all its processes, and import then.');
  const beginning = { type: 'LogImportBegan', data: { checksum } };
  if (!began && !(await store.tryAppend(IDENTITY_STREAM, history.length - 1, beginning)))
    throw new Error('Another process has begun to use this event log.');

  if (began) console.error('Resuming an import that was interrupted.');
  const progress = new ProgressCounter('Imported', records);
  const writer = new OrderedWriter(log, removed.truncated);
  const present = contentOf(log);
  const read = await readExport(path, async (record) => {
    progress.count(1);
    if (removed.has(record)) return;
    const { done, value } = await present.next();
    if (done) await writer.add(record);
    else if (value.id !== record.id) throw new Error(OTHER_DATA);
  });
  if (read.sha256 !== checksum) throw new Error('The export changed while it was being imported.');
  await writer.flush();
  await store.tryAppend(IDENTITY_STREAM, began?.revision ?? history.length, logCreated());
  progress.finish();
}

async function* contentOf(log: EventLog): AsyncGenerator<LogRecord, void> {
  for (let after = 0, page = await log.readAll(0); page.position > after; page = await log.readAll(after)) {
    yield* page.records.filter(({ stream }) => !isHousekeeping(stream));
    after = page.position;
  }
}
