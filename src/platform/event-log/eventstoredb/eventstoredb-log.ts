import { eventTypeFilter, type Filter, streamNameFilter } from '@eventstore/db-client';
import { coalesced } from '../../concurrency/batched.js';
import { pause } from '../../concurrency/wake-signal.js';
import { Unavailable } from '../../primitives/problems.js';
import {
  assertFitsOneAppend,
  EventLog,
  type LogPage,
  type LogRecord,
  needsTruncating,
  type NewRecord,
  PAGE_BYTES,
  type Position,
  unlessErased,
} from '../event-log.js';
import { Connection } from './connection.js';
import { CAUGHT_UP, type Message } from './exact-events.js';
import { LogUnavailable, type Session } from './session.js';
import { raiseTruncation } from './truncation.js';

const PAGE_EVENTS = 500;
/** How many events the server examines at a time for a filtered subscription. */
const SEARCH_WINDOW = 4096;
/** Long enough for a cluster to elect a new leader. */
const RESEND_FOR_MS = 12_000;
const RESUBSCRIBE_DELAY_MS = 250;

/** The log on an EventStoreDB server or cluster: the streams whose names begin with one namespace and a dot. */
export class EventStoreDbLog extends EventLog {
  readonly shared = true;
  private readonly ownStreams: Filter;
  private knownStart?: Position;

  private constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {
    super();
    this.ownStreams = streamNameFilter({ prefixes: [prefix], maxSearchWindow: SEARCH_WINDOW });
  }

  static async open(url: string, namespace: string): Promise<EventStoreDbLog> {
    return new EventStoreDbLog(await Connection.open(url), `${namespace}.`);
  }

  get reachable(): boolean {
    return this.connection.isOpen;
  }

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    const giveUpAt = Date.now() + RESEND_FOR_MS;
    const send = (session: Session): Promise<Position> =>
      session.append(this.prefix + stream, expectedRevision, records);

    const position = await send(await this.connection.session()).catch(unlessUnavailable);
    if (position) return this.connection.notePosition(position);

    // The server stores the same ids at the same revision only once, so an append whose answer was lost is sent again.
    for (;;) {
      try {
        await send(await this.connection.session());
        const [last] = await this.readStream(stream, expectedRevision + records.length, 1);
        return last?.position ?? (await this.head());
      } catch (cause) {
        if (!(cause instanceof LogUnavailable)) throw cause;
        if (Date.now() >= giveUpAt || this.connection.closed)
          throw new Unavailable(`${cause.message} It went away during this write, which it may have saved.`, { cause });
      }
    }
  }

  async readStream(stream: string, from: number, limit: number): Promise<LogRecord[]> {
    const session = await this.connection.session();
    return this.ownRecords(await session.readStream(this.prefix + stream, from, limit));
  }

  /** The client's `readAll` cannot filter, so this subscribes with a filter, and stops at a full page or the log's end. */
  async readAll(after: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    // A subscription does not say where it caught up, but that is never before this.
    const head = await this.head();
    if (head <= after) return { records: [], position: after };
    const from = after || (await this.start());
    const session = await this.connection.session();
    const { events, full } = await takePage(session.subscribe(from, this.filterFor(skip)));
    const last = events.at(-1)?.position ?? after;
    return { records: this.ownRecords(events, skip), position: full ? last : Math.max(head, last) };
  }

  async readBack(before: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const start = await this.start();
    const session = await this.connection.session();
    const { events, full } = await takePage(session.readBack(before, PAGE_EVENTS));
    const last = events.at(-1)?.position ?? 0;
    return { records: this.ownRecords(events, skip), position: full && last > start ? last : 0 };
  }

  /** Unfiltered, so that it reaches every `head`, even a tombstone, a scavenge's record or another namespace's event. */
  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    for (let position = after; !signal.aborted && !this.connection.closed;) {
      try {
        const session = await this.connection.session();
        for await (const batch of session.subscribe(position, undefined, signal)) {
          const events = batch.filter((message) => message !== CAUGHT_UP);
          position = this.connection.notePosition(events.at(-1)?.position ?? position);
          if (events.length > 0) yield { records: this.ownRecords(events), position };
        }
      } catch (error) {
        unlessUnavailable(error);
        await pause(RESUBSCRIBE_DELAY_MS, signal);
      }
    }
  }

  async head(): Promise<Position> {
    const session = await this.connection.session();
    return this.connection.notePosition(await session.positionBefore(Infinity));
  }

  /** The data leaves the server's files at its next scavenge. */
  async erase(stream: string): Promise<void> {
    const session = await this.connection.session();
    await session.tombstone(this.prefix + stream).catch(unlessErased);
  }

  async truncate(stream: string, beforeRevision: number): Promise<void> {
    if (!(await needsTruncating(this, stream, beforeRevision))) return;
    await raiseTruncation(await this.connection.session(), this.prefix + stream, beforeRevision).catch(unlessErased);
  }

  close(): Promise<void> {
    this.connection.close();
    return Promise.resolve();
  }

  /** The position just before this namespace's first record. Finding it scans all older ones, so it is remembered. */
  private readonly start = coalesced(async () => {
    if (this.knownStart !== undefined) return this.knownStart;
    const [session, head] = [await this.connection.session(), await this.head()];
    const [first] = (await takePage(session.subscribe(0, this.ownStreams), 1)).events;
    return first ? (this.knownStart = await session.positionBefore(first.position)) : head;
  });

  /** The server takes one filter. Every caller skips `EventPart`, which alone is too rare to be worth filtering by type. */
  private filterFor(skip: ReadonlySet<string>): Filter {
    if (skip.size <= 1) return this.ownStreams;
    return eventTypeFilter({ regex: `^(?!(?:${[...skip].join('|')})$)`, maxSearchWindow: SEARCH_WINDOW });
  }

  /** This namespace's events without its prefix, leaving out tombstones and the types in `skip`. */
  private ownRecords(events: LogRecord[], skip?: ReadonlySet<string>): LogRecord[] {
    return events
      .filter(({ stream, type }) => stream.startsWith(this.prefix) && !type.startsWith('$') && !skip?.has(type))
      .map((event) => ({ ...event, stream: event.stream.slice(this.prefix.length) }));
  }
}

/** Reads until a page is full, or there is nothing more for now. */
async function takePage(
  batches: AsyncIterable<Message[]>,
  limit = PAGE_EVENTS,
): Promise<{ events: LogRecord[]; full: boolean }> {
  const events: LogRecord[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    for (const message of batch) {
      if (message === CAUGHT_UP) return { events, full: false };
      events.push(message);
      bytes += message.data.length;
      if (events.length >= limit || bytes >= PAGE_BYTES) return { events, full: true };
    }
  }
  return { events, full: false };
}

function unlessUnavailable(error: unknown): undefined {
  if (!(error instanceof LogUnavailable)) throw error;
}
