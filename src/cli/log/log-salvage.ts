import { isHousekeeping } from '../../platform/event-log/log-identity.js';
import { LOST, salvage } from '../../platform/event-log/sqlite/salvage.js';
import { embeddedLogFolder } from '../open-log.js';
import { commandSettings, ProgressCounter } from './log-command.js';
import { type ExportedRecord, exportText } from './log-file.js';
import { RemovedRecords } from './removed-records.js';
import { writeExport } from './write-export.js';

/** Exports what can be read of a damaged embedded log, and reports what is lost. */
export async function salvageLog(file: string): Promise<void> {
  const settings = commandSettings();
  if (settings.EVENTSTORE_URL) throw new Error('--salvage is for the embedded log, and EVENTSTORE_URL is set.');
  const progress = new ProgressCounter('Exported');
  const lost = new Map<string, number>();
  const removed = new RemovedRecords();
  let unreadable = 0;
  function* pages(): Generator<ExportedRecord[]> {
    for (const record of salvage(embeddedLogFolder(settings), removed.truncated, () => unreadable++)) {
      if (isHousekeeping(record.stream)) continue;
      if (record.type === LOST) lost.set(record.stream, (lost.get(record.stream) ?? 0) + 1);
      progress.count(1);
      yield [record];
    }
  }
  await writeExport(exportText(pages(), removed), file);
  progress.finish();
  console.error(`${unreadable} records could not be read. A loss at the end of a stream is not listed below.`);
  for (const [stream, count] of lost) console.error(`${stream} lost ${count} records.`);
}
