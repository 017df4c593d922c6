import { existsSync } from 'node:fs';
import type { Settings } from '../../platform/config/settings.js';
import { ERASURES_STREAM } from '../../platform/event-log/aggregates/erasures.js';
import type { EventLog, LogRecord } from '../../platform/event-log/event-log.js';
import type { EventStore } from '../../platform/event-log/event-store.js';
import { assertReadable, type Erasure } from '../../platform/event-log/event.js';
import { identityHistory, isHousekeeping, LogIdentity } from '../../platform/event-log/log-identity.js';
import { embeddedLogFolder } from '../open-log.js';
import { commandSettings, ProgressCounter, withLog } from './log-command.js';
import { exportText } from './log-file.js';
import { writeExport } from './write-export.js';

/** Writes the log to `file`, or for `-` to standard output. It only reads, so a server may be running. */
export async function exportLog(file: string): Promise<void> {
  const settings = commandSettings();
  if (!settings.EVENTSTORE_URL && !existsSync(embeddedLogFolder(settings))) throw noLog(settings);
  await withLog(settings, async (log, store) => {
    if (!LogIdentity.from(await identityHistory(store))) throw noLog(settings);
    const progress = new ProgressCounter('Exported');
    const erasedMeanwhile: string[] = [];
    await writeExport(exportText(pages(log, store, progress, erasedMeanwhile), erasedMeanwhile), file);
    progress.finish();
  });
}

/**
 * The log up to one position, less what was erased by then. A stream that is erased meanwhile may lose records before they
 * are read, so the end then moves on to take in that erasure.
 */
async function* pages(
  log: EventLog,
  store: EventStore,
  progress: ProgressCounter,
  erasedMeanwhile: string[],
): AsyncGenerator<LogRecord[]> {
  const erased = new Set<string>();
  let erasures = 0;
  for (let position = 0, end = await log.head(); position < end;) {
    const page = await log.readAll(position);
    if (page.position === position) throw new Error('The event log ends before its head.');
    for await (const event of store.read<Erasure>(ERASURES_STREAM, erasures)) {
      assertReadable(event);
      for (const stream of event.data.streams) {
        erased.add(stream);
        if (position > 0) erasedMeanwhile.push(stream);
      }
      erasures = event.revision + 1;
      // The head, unlike an event's position, is never inside an append.
      if (event.position > end) end = await log.head();
    }
    const records = page.records.filter(
      (record) => record.position <= end && !erased.has(record.stream) && !isHousekeeping(record.stream),
    );
    yield records;
    position = Math.min(page.position, end);
    progress.count(records.length);
  }
}

function noLog(settings: Settings): Error {
  return new Error(
    settings.EVENTSTORE_URL
      ? `EventStoreDB has no event log in the namespace ${settings.EVENTSTORE_NAMESPACE}. Check EVENTSTORE_NAMESPACE.`
      : `There is no event log in ${embeddedLogFolder(settings)}. Check DATA_DIR, or set EVENTSTORE_URL.`,
  );
}
