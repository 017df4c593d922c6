import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import type { EventLog } from './event-log.js';
import { SqliteLog } from './sqlite/sqlite-log.js';

export function openLog(settings: Settings): Promise<EventLog> {
  return Promise.resolve(new SqliteLog(join(settings.DATA_DIR, 'log')));
}
