import { logger } from '../../platform/telemetry/logger.js';
import { readSettings, type Settings } from '../../platform/config/settings.js';
import { EVENT_KINDS } from '../../event-kinds.js';
import { EventCodec } from '../../platform/event-log/event-codec.js';
import type { EventLog } from '../../platform/event-log/event-log.js';
import { EventStore } from '../../platform/event-log/event-store.js';
import { openLog } from '../open-log.js';
import { messageOf, Unavailable } from '../../platform/primitives/problems.js';

const PROGRESS_EVERY_MS = 1000;

/** Also silences the logger, since standard output may be carrying the export. */
export function commandSettings(): Settings {
  logger.level = 'silent';
  return readSettings();
}

export async function withLog(
  settings: Settings,
  use: (log: EventLog, store: EventStore) => Promise<void>,
): Promise<void> {
  let log: EventLog | undefined;
  try {
    log = await openLog(settings);
    await use(log, new EventStore(log, new EventCodec(EVENT_KINDS)));
  } catch (error) {
    if (!(error instanceof Unavailable && error.cause)) throw error;
    throw new Error(`${error.message} ${messageOf(error.cause)}`, { cause: error });
  } finally {
    await log?.close();
  }
}

/** Tells standard error how many records are done. */
export class ProgressCounter {
  done = 0;
  private shownAt = Date.now();

  constructor(
    private readonly verb: string,
    private readonly total?: number,
  ) {}

  count(records: number): void {
    this.done += records;
    if (Date.now() - this.shownAt < PROGRESS_EVERY_MS) return;
    this.shownAt = Date.now();
    console.error(`${this.verb} ${this.done}${this.total ? ` of ${this.total}` : ''} records so far`);
  }

  finish(): void {
    console.error(`${this.verb} ${this.done} records.`);
  }
}
