// The client parses the JSON of every event that it reads, and has no option to give the stored text. Parsing rounds big
// numbers, and makes damaged data look like a JSON string, so a backup would differ from the log. This file is the one
// place that goes round the client. `client-faults.spec.ts` fails when it is no longer needed.
import type { TransformOptions } from 'node:stream';
import type { ReadResp } from '@eventstore/db-client/generated/streams_pb.js';
import type { LogRecord } from '../event-log.js';

/** Follows the last event that was in the log when a subscription began. */
export const CAUGHT_UP = 'caught up';

export type Message = LogRecord | typeof CAUGHT_UP;

/** Stream options for the client's reads and subscriptions, which then give `Message`s. A missing stream is empty. */
export const exactEvents: Pick<TransformOptions, 'objectMode' | 'transform'> = {
  objectMode: true,
  transform(response: ReadResp, _encoding, next) {
    const event = response.getEvent()?.getEvent();
    if (event) next(null, toRecord(event));
    else next(null, response.hasCaughtUp() ? CAUGHT_UP : undefined);
  },
};

function toRecord(event: ReadResp.ReadEvent.RecordedEvent): LogRecord {
  return {
    // A position is a byte offset in the server's log, so it stays a safe integer up to 9 petabytes.
    position: Number(event.getCommitPosition()),
    stream: toText(event.getStreamIdentifier()?.getStreamName_asU8() ?? new Uint8Array()),
    revision: Number(event.getStreamRevision()),
    type: event.getMetadataMap().get('type') ?? '',
    id: event.getId()?.getString() ?? '',
    metadata: toText(event.getCustomMetadata_asU8()),
    data: toText(event.getData_asU8()),
  };
}

function toText(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}
