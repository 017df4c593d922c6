import { randomUUID } from 'node:crypto';
import { type LogRecord, NO_STREAM, WrongRevision } from '../event-log.js';
import type { Session } from './session.js';

/** The server keeps a stream's settings in a stream of the same name with this prefix. */
export const METADATA_PREFIX = '$$';

interface StreamMetadata {
  /** "Truncate before". */
  $tb?: number;
}

export function metadataIn(record: LogRecord | undefined): StreamMetadata {
  return JSON.parse(record?.data ?? '{}') as StreamMetadata;
}

/**
 * Raises a stream's `$tb` and keeps its other settings. Lowering it would show records again, so the write expects the
 * revision that was read. The client's `getStreamMetadata` does not give that revision.
 */
export async function raiseTruncation(session: Session, stream: string, beforeRevision: number): Promise<void> {
  for (;;) {
    const last = await session.lastRecord(METADATA_PREFIX + stream);
    const settings = metadataIn(last);
    if ((settings.$tb ?? 0) >= beforeRevision) return;
    const data = JSON.stringify({ ...settings, $tb: beforeRevision });
    const record = { id: randomUUID(), type: '$metadata', data, metadata: '' };
    try {
      await session.append(METADATA_PREFIX + stream, last?.revision ?? NO_STREAM, [record]);
      return;
    } catch (error) {
      if (!(error instanceof WrongRevision)) throw error;
    }
  }
}
