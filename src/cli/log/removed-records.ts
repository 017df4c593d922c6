import type { LogRecord } from '../../platform/event-log/event-log.js';

/** What an export's last line says was removed from the log. A record may have been written out before its removal. */
export class RemovedRecords {
  constructor(
    /** The streams that were erased while the export ran. */
    readonly erasedMeanwhile = new Set<string>(),
    /** Every truncated stream, with the revision that it begins at. */
    readonly truncated = new Map<string, number>(),
  ) {}

  has({ stream, revision }: Pick<LogRecord, 'stream' | 'revision'>): boolean {
    return this.erasedMeanwhile.has(stream) || revision < (this.truncated.get(stream) ?? 0);
  }
}
