import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import type { Settings } from '../../platform/config/settings.js';
import { identityHistory, LogIdentity } from '../../platform/event-log/log-identity.js';
import { embeddedLogFolder } from '../open-log.js';
import { commandSettings, ProgressCounter, withLog } from './log-command.js';
import { exportText, readExport } from './log-file.js';
import { LogSnapshot } from './log-snapshot.js';
import type { RemovedRecords } from './removed-records.js';
import { writeExport } from './write-export.js';

/** Writes the log to `file`, or for `-` to standard output. It only reads, so a server may be running. */
export async function exportLog(file: string): Promise<void> {
  const settings = commandSettings();
  if (!settings.EVENTSTORE_URL && !existsSync(embeddedLogFolder(settings))) throw noLog(settings);
  await withLog(settings, async (log, store) => {
    if (!LogIdentity.from(await identityHistory(store))) throw noLog(settings);
    const progress = new ProgressCounter('Exported');
    const snapshot = new LogSnapshot(log, store);
    await writeExport(exportText(snapshot.pages(progress), snapshot.removed), file);
    if (snapshot.mayHoldRemoved && file !== '-' && statSync(file).isFile())
      await rewriteWithout(snapshot.removed, file);
    progress.finish();
  });
}

/** Rewrites an export file without the removed records. An export to a pipe keeps them, and the import skips them. */
async function rewriteWithout(removed: RemovedRecords, file: string): Promise<void> {
  const kept = new PassThrough({ objectMode: true });
  readExport(file, (record) => removed.has(record) || kept.write([record]) || once(kept, 'drain')).then(
    () => kept.end(),
    (error: Error) => kept.destroy(error),
  );
  await writeExport(exportText(kept, removed), file);
}

function noLog(settings: Settings): Error {
  return new Error(
    settings.EVENTSTORE_URL
      ? `EventStoreDB has no event log in the namespace ${settings.EVENTSTORE_NAMESPACE}. Check EVENTSTORE_NAMESPACE.`
      : `There is no event log in ${embeddedLogFolder(settings)}. Check DATA_DIR, or set EVENTSTORE_URL.`,
  );
}
