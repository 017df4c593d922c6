import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { EventLog, LogRecord } from '../../../src/platform/event-log/event-log.js';
import { newLogSettings } from './event-store.js';

/** A module as built. Code that starts worker threads runs only from there. */
export function built(path: string) {
  return import(new URL(`../../../dist/${path}`, import.meta.url).href);
}

const cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function afterTest(cleanUp: () => unknown) {
  cleanUps.push(cleanUp);
}

/** The settings of an empty log that lasts for one test: on the EventStoreDB at `url`, or embedded if that is empty. */
export function emptyLog(url?: string): Record<string, string> {
  const DATA_DIR = mkdtempSync(join(tmpdir(), 'feedlog-log-'));
  afterTest(() => rmSync(DATA_DIR, { recursive: true, force: true }));
  return { DATA_DIR, ...newLogSettings(url) };
}

export async function openLog(settings: NodeJS.ProcessEnv): Promise<EventLog> {
  (await built('platform/telemetry/logger.js')).logger.level = 'silent';
  const { readSettings } = await built('platform/config/settings.js');
  return (await built('cli/open-log.js')).openLog(readSettings(settings));
}

/** Opens a log until the test ends. */
export async function open(settings: NodeJS.ProcessEnv) {
  const log = await openLog(settings);
  afterTest(() => log.close());
  return log;
}

export function record(data: unknown = {}, type = 'Noted') {
  return { id: randomUUID(), type, data: JSON.stringify(data), metadata: '{"v":1,"at":"2026-01-01T00:00:00.000Z"}' };
}

export async function everything(log: EventLog, skip?: Set<string>, after = 0) {
  const records: LogRecord[] = [];
  for (let position = after; ;) {
    const page = await log.readAll(position, skip);
    if (page.position === position) return records;
    records.push(...page.records);
    position = page.position;
  }
}

/** Follows a log until the test ends. */
export function following(log: EventLog, after = 0) {
  const stopping = new AbortController();
  const seen = { records: [] as LogRecord[], position: after };
  const ended = (async () => {
    for await (const { records, position } of log.follow(after, stopping.signal)) {
      seen.records.push(...records);
      seen.position = position;
    }
  })();
  const stop = () => (stopping.abort(), ended);
  afterTest(stop);
  return Object.assign(seen, { stop });
}
