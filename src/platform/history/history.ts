import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { EventCodec } from '../event-log/event-codec.js';
import { EventStore } from '../event-log/event-store.js';
import { assertReadable, type Event, type EventKinds, type Recorded } from '../event-log/event.js';
import { decodeToken, encodeToken, givenTime, type Page, pageOf, type PageQuery, time } from '../http/fields.js';

/** A page ends early once its events hold this much. */
export const PAGE_CHARACTERS = 4_000_000;

export const historyItemSchema = z
  .object({
    type: z.string(),
    at: time,
    data: z.record(z.string(), z.unknown()),
    correlationId: z.string().describe('Shared by everything that one request or poll led to.'),
    causationId: z.string().describe('The request or the event that led straight to this.'),
  })
  .meta({ id: 'HistoryItem' });
export type HistoryItem = z.infer<typeof historyItemSchema>;

export const historyPageSchema = pageOf(historyItemSchema).meta({ id: 'HistoryPage' });

export const atQuery = z.object({
  at: givenTime
    .transform((value) => new Date(value))
    .optional()
    .describe('An ISO 8601 time. The answer is then the state as it was at that moment.'),
});
export type AtQuery = z.output<typeof atQuery>;

/** The events that one stream adds to a history. */
export interface HistoryPart {
  stream: string;
  /** The first revision to show. */
  from?: number;
  /** Reads from a revision on, for a part that shows only some events of its stream, or only some of their data. */
  read?(from: number): AsyncIterable<Recorded>;
}

/** An event's data, less the fields that its kind lists as `secrets`. */
export function withoutSecrets(kinds: EventKinds, { type, data }: Event): Record<string, unknown> {
  const secrets = kinds[type]?.secrets ?? [];
  return Object.fromEntries(Object.entries(data ?? {}).filter(([field]) => !secrets.includes(field)));
}

/** A missing event comes last. One that was truncated and kept elsewhere has position 0, and goes by its time. */
function compare(a: Recorded | undefined, b: Recorded | undefined): number {
  if (!a || !b) return Number(!a) - Number(!b);
  return a.position > 0 && b.position > 0 ? a.position - b.position : Date.parse(a.at) - Date.parse(b.at);
}

/** Pages through events straight from the log. A feature lists it among its own providers. */
@Injectable()
export class History {
  constructor(
    private readonly store: EventStore,
    private readonly codec: EventCodec,
  ) {}

  /** The events of some streams, merged, oldest first. Every page must be asked for with the same streams. */
  async page(parts: HistoryPart[], { limit, cursor }: PageQuery): Promise<Page<HistoryItem>> {
    const revisions = z
      .array(
        z
          .int()
          .min(0)
          .max(2 ** 31),
      )
      .length(parts.length);
    const resume = cursor ? decodeToken('cursor', revisions, cursor) : [];
    const readers = await Promise.all(
      parts.map(async (part, index) => {
        const from = Math.max(part.from ?? 0, resume[index] ?? 0);
        const events = this.eventsOf(part, from);
        return { events, from, head: (await events.next()).value };
      }),
    );
    const items: HistoryItem[] = [];
    for (let characters = 0; ;) {
      const [reader] = readers.toSorted((a, b) => compare(a.head, b.head));
      if (!reader?.head) return { items, next: null };
      if (items.length === limit || characters > PAGE_CHARACTERS) {
        return { items, next: encodeToken(readers.map(({ from, head }) => head?.revision ?? from)) };
      }
      const { type, at, correlationId, causationId, revision, size } = reader.head;
      items.push({ type, at, data: withoutSecrets(this.codec.kinds, reader.head), correlationId, causationId });
      characters += size;
      reader.from = revision + 1;
      reader.head = (await reader.events.next()).value;
    }
  }

  private async *eventsOf(part: HistoryPart, from: number): AsyncGenerator<Recorded, undefined> {
    for await (const event of part.read?.(from) ?? this.store.read(part.stream, from)) {
      assertReadable(event);
      yield event;
    }
  }
}
