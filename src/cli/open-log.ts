import { join } from 'node:path';
import type { Settings } from '../platform/config/settings.js';
import type { EventLog } from '../platform/event-log/event-log.js';

export function embeddedLogFolder(settings: Settings): string {
  return join(settings.DATA_DIR, 'log');
}

/** Loads only the adapter that is used. Throws `Unavailable` while EventStoreDB is down. */
export async function openLog(settings: Settings): Promise<EventLog> {
  if (settings.EVENTSTORE_URL) {
    const { EventStoreDbLog } = await import('../platform/event-log/eventstoredb/eventstoredb-log.js');
    return EventStoreDbLog.open(settings.EVENTSTORE_URL, settings.EVENTSTORE_NAMESPACE);
  }
  const { SqliteLog } = await import('../platform/event-log/sqlite/sqlite-log.js');
  return new SqliteLog(embeddedLogFolder(settings));
}
