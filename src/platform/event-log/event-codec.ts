import { randomUUID } from 'node:crypto';
import type { LogRecord, NewRecord } from './event-log.js';
import type { EventKinds, Recorded, Stamped } from './event.js';

/** A slice of the JSON of an event that is too big for one append. The event itself follows its parts, and commits them. */
export const PART = 'EventPart';

/** At up to three bytes a character, or two once escaped, a part stays well under the append limit. */
const PART_CHARACTERS = 300_000;

/** The `$` names are those that EventStoreDB's own tools know. */
export interface Metadata {
  v: number;
  at: string;
  actor: string | null;
  tokenId?: string;
  $correlationId: string;
  $causationId: string;
  parts?: number;
}

export class EventCodec {
  constructor(readonly kinds: EventKinds) {}

  encode(event: Stamped): NewRecord[] {
    const kind = this.kinds[event.type];
    if (!kind) throw new Error(`${event.type} is in no feature's list of events.`);
    const { id, type, at, actor, tokenId, correlationId: $correlationId, causationId: $causationId } = event;
    const metadata: Metadata = { v: (kind.upcasts?.length ?? 0) + 1, at, actor, tokenId, $correlationId, $causationId };
    const data = JSON.stringify(event.data);
    if (data.length <= PART_CHARACTERS) return [{ id, type, data, metadata: JSON.stringify(metadata) }];

    const parts = Array.from({ length: Math.ceil(data.length / PART_CHARACTERS) }, (_, index) => ({
      id: randomUUID(),
      type: PART,
      data: JSON.stringify({ text: data.slice(index * PART_CHARACTERS, (index + 1) * PART_CHARACTERS) }),
      metadata: JSON.stringify(metadata),
    }));
    return [...parts, { id, type, data: '{}', metadata: JSON.stringify({ ...metadata, parts: parts.length }) }];
  }

  /** Undefined for a record that another program wrote into the same store. */
  metadataOf(record: NewRecord): Metadata | undefined {
    try {
      const metadata = JSON.parse(record.metadata) as Metadata;
      return typeof metadata.v === 'number' && typeof metadata.at === 'string' ? metadata : undefined;
    } catch {
      return undefined;
    }
  }

  decode(record: LogRecord, metadata: Metadata, parts: LogRecord[]): Recorded {
    const { id, type, stream, revision, position } = record;
    const { v: version, at, actor, tokenId, $correlationId: correlationId, $causationId: causationId } = metadata;
    const event: Recorded = {
      id,
      type,
      data: null,
      at,
      actor,
      tokenId,
      correlationId,
      causationId,
      stream,
      revision,
      position,
      size: 0,
    };
    const kind = this.kinds[type];
    if (!kind || version > (kind.upcasts?.length ?? 0) + 1) {
      return {
        ...event,
        unreadable: `is a ${type} of version ${version}, which a newer Feedlog wrote. Upgrade to read it.`,
      };
    }
    try {
      const json = metadata.parts
        ? parts.map((part) => (JSON.parse(part.data) as { text: string }).text).join('')
        : record.data;
      event.size = Buffer.byteLength(json);
      event.data = JSON.parse(json);
      for (const upcast of kind.upcasts?.slice(version - 1) ?? []) event.data = upcast(event.data as never);
      return event;
    } catch {
      return { ...event, unreadable: `is a ${type} whose data is damaged.` };
    }
  }
}
