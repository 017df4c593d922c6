import { constants, deflateSync, inflateSync } from 'node:zlib';
import type { LogRecord } from '../event-log.js';

/** Shorter data saves too little to pay for inflating it at every read. */
const COMPRESS_FROM_CHARACTERS = 1024;

/** A record as it is stored. Its data is text, or that text deflated. A blanked row has the empty stream name. */
export type Row = Omit<LogRecord, 'data'> & { data: string | Buffer };

export function compressed(data: Row['data']): Row['data'] {
  if (typeof data !== 'string' || data.length < COMPRESS_FROM_CHARACTERS) return data;
  return deflateSync(data, { level: constants.Z_BEST_SPEED });
}

export function recordOf(row: Row): LogRecord {
  return typeof row.data === 'string' ? (row as LogRecord) : { ...row, data: inflated(row.data) };
}

/**
 * Damaged bytes become text that is not valid JSON. Only their event is then unreadable, and an export still keeps
 * them.
 */
function inflated(data: Buffer): string {
  try {
    return inflateSync(data).toString();
  } catch {
    return `damaged:${data.toString('base64')}`;
  }
}
