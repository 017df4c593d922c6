import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { appendedRecords, appendSeconds } from '../telemetry/metrics.js';
import { EventCodec, PART } from './event-codec.js';
import {
  EventLog,
  fitsOneAppend,
  type LogPage,
  type LogRecord,
  MAX_APPEND_BYTES,
  type NewRecord,
  type Position,
  recordBytes,
  StreamErased,
  unlessErased,
  WrongRevision,
} from './event-log.js';
import { assertReadable, type Cause, type Event, ownCause, type Recorded, type Stamped } from './event.js';

const STREAM_PAGE = 200;

export interface EventPage {
  events: Recorded[];
  position: Position;
}

/** Events made ready for one stream. A big event takes several records, and so several revisions. */
export interface Prepared<E extends Event> {
  events: Stamped<E>[];
  records: NewRecord[];
  bytes: number;
}

/** The log in terms of typed events of any size. */
@Injectable()
export class EventStore {
  constructor(
    private readonly log: EventLog,
    private readonly codec: EventCodec,
  ) {}

  prepare<E extends Event>(stream: string, after: number, cause: Cause, events: E[]): Prepared<E> {
    const { actor, correlationId, causationId } = cause;
    // Shared streams name no actor, and a token's id would point to the user just as well.
    const tokenId = actor === null ? undefined : cause.tokenId;
    const stamp = { at: new Date().toISOString(), actor, tokenId, correlationId, causationId, stream };
    const prepared: Prepared<E> = { events: [], records: [], bytes: 0 };
    for (const { type, data } of events) {
      const stamped = { id: randomUUID(), type, data, ...stamp, revision: after };
      for (const record of this.codec.encode(stamped)) {
        stamped.revision = after + prepared.records.push(record);
        prepared.bytes += recordBytes(record);
      }
      prepared.events.push(stamped as Stamped<E>);
    }
    return prepared;
  }

  /** Records beyond the size of one append go in several, so each event must be valid without those after it. */
  async append(stream: string, after: number, records: NewRecord[]): Promise<Position> {
    if (fitsOneAppend(records)) return this.appendOnce(stream, after, records);
    let [start, bytes] = [0, 0];
    for (const [index, record] of records.entries()) {
      const size = recordBytes(record);
      if (bytes + size > MAX_APPEND_BYTES) {
        await this.appendOnce(stream, after + start, records.slice(start, index));
        [start, bytes] = [index, 0];
      }
      bytes += size;
    }
    return this.appendOnce(stream, after + start, records.slice(start));
  }

  /** Appends one event of Feedlog's own. False if the stream has gone past `after`. */
  async tryAppend(stream: string, after: number, event: Event): Promise<boolean> {
    try {
      await this.append(stream, after, this.prepare(stream, after, ownCause(randomUUID()), [event]).records);
      return true;
    } catch (error) {
      if (error instanceof WrongRevision) return false;
      throw error;
    }
  }

  /**
   * Removes the events before the one at `revision`, which stays whole even if it is stored in parts. An aggregate must be
   * able to fold its state from that event on.
   */
  async truncate(stream: string, revision: number): Promise<void> {
    const [record] = (await this.log.readStream(stream, revision, 1).catch(unlessErased)) ?? [];
    const parts = record?.revision === revision ? this.codec.metadataOf(record)?.parts : 0;
    await this.log.truncate(stream, revision - (parts ?? 0));
  }

  /** The revision at which a stream begins: above 0 once it is truncated. */
  async firstRevision(stream: string): Promise<number> {
    const [first] = await this.log.readStream(stream, 0, 1);
    return first?.revision ?? 0;
  }

  /**
   * One page of a stream. `last` is the revision to go on after, and `more` is false at the stream's end. `truncated` says
   * that events between `after` and this page are gone.
   */
  async readPage<E extends Event>(
    stream: string,
    after: number,
    limit = STREAM_PAGE,
  ): Promise<{ events: Recorded<E>[]; last: number; more: boolean; truncated: boolean }> {
    const records = await this.log.readStream(stream, after + 1, limit);
    const events = (await this.decode(records)) as Recorded<E>[];
    const truncated = (records[0]?.revision ?? 0) > after + 1;
    return { events, last: records.at(-1)?.revision ?? after, more: records.length === limit, truncated };
  }

  async *read<E extends Event>(stream: string, from = 0): AsyncGenerator<Recorded<E>> {
    for (let after = from - 1, more = true; more;) {
      const page = await this.readPage<E>(stream, after);
      yield* page.events;
      [after, more] = [page.last, page.more];
    }
  }

  /** The event at a revision that is known to have held one. Throws `StreamErased` if it is erased or truncated. */
  async at<E extends Event>(stream: string, revision: number): Promise<Recorded<E>> {
    const [event] = (await this.readPage<E>(stream, revision - 1, 1)).events;
    if (event?.revision !== revision) throw new StreamErased();
    assertReadable(event);
    return event;
  }

  /** A page of the whole log. With `types`, it has those and any type that this version does not know. */
  async readAll(after: Position, types?: ReadonlySet<string>): Promise<EventPage> {
    return this.decodePage(await this.log.readAll(after, this.unwanted(types)));
  }

  /** As `readAll`, but newest first. */
  async readBack(before: Position, types?: ReadonlySet<string>): Promise<EventPage> {
    return this.decodePage(await this.log.readBack(before, this.unwanted(types)));
  }

  async decodePage({ records, position }: LogPage): Promise<EventPage> {
    return { events: await this.decode(records), position };
  }

  /** The test that `readAll` applies. */
  wants(types: ReadonlySet<string>, event: Event): boolean {
    return types.has(event.type) || !(event.type in this.codec.kinds);
  }

  private async appendOnce(stream: string, after: number, records: NewRecord[]): Promise<Position> {
    const began = performance.now();
    const position = await this.log.append(stream, after, records);
    appendSeconds.observe((performance.now() - began) / 1000);
    appendedRecords.inc(records.length);
    return position;
  }

  private unwanted(types?: ReadonlySet<string>): Set<string> {
    return new Set([PART, ...Object.keys(this.codec.kinds).filter((type) => types && !types.has(type))]);
  }

  private async decode(records: LogRecord[]): Promise<Recorded[]> {
    const events: Recorded[] = [];
    for (const record of records) {
      const metadata = record.type === PART ? undefined : this.codec.metadataOf(record);
      if (!metadata) continue;
      try {
        const { parts: count } = metadata;
        const parts = count ? await this.log.readStream(record.stream, record.revision - count, count) : [];
        // Truncation has taken the event's first parts, and so the event.
        if (count && parts[0]?.revision !== record.revision - count) continue;
        events.push(this.codec.decode(record, metadata, parts));
      } catch (error) {
        if (!(error instanceof StreamErased)) throw error;
      }
    }
    return events;
  }
}
