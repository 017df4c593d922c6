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
  NO_STREAM,
  type Position,
  unlessErased,
  WrongRevision,
} from '../event-log.js';
import { IDENTITY_STREAM } from '../log-identity.js';
import { AdminApi } from './admin-api.js';
import { Connection } from './connection.js';
import { CAUGHT_UP } from './exact-events.js';
import { PAGE_EVENTS, SEARCH_WINDOW, takePage } from './pages.js';
import { Removals } from './removals.js';
import { OFFSETS_STREAM, RevisionOffsets } from './revision-offsets.js';
import { Scavenger, SCAVENGES_STREAM } from './scavenger.js';
import { LogUnavailable, type Session } from './session.js';
import { raiseTruncation } from './truncation.js';

/** Long enough for a cluster to elect a new leader. */
const RESEND_FOR_MS = 12_000;
const RESUBSCRIBE_DELAY_MS = 250;

/** The log on an EventStoreDB server or cluster: the streams whose names begin with one namespace and a dot. */
export class EventStoreDbLog extends EventLog {
  readonly shared = true;
  private readonly ownStreams: Filter;
  private readonly offsets: RevisionOffsets;
  private readonly removals: Removals;
  private readonly scavenger: Scavenger;
  private knownStart?: Position;

  private constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
    url: string,
  ) {
    super();
    this.ownStreams = streamNameFilter({ prefixes: [prefix], maxSearchWindow: SEARCH_WINDOW });
    this.offsets = new RevisionOffsets(connection, prefix);
    this.removals = new Removals(connection, prefix);
    this.scavenger = new Scavenger(connection, new AdminApi(url), prefix, (after) => this.removals.anyAfter(after));
  }

  static async open(url: string, namespace: string): Promise<EventStoreDbLog> {
    const log = new EventStoreDbLog(await Connection.open(url), `${namespace}.`, url);
    // This fails only with the session, which leaves nothing to close.
    await log.offsets.refresh();
    return log;
  }

  get reachable(): boolean {
    return this.connection.isOpen;
  }

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    const onServer = expectedRevision - this.offsets.of(stream);
    if (onServer < NO_STREAM) {
      // An erased stream throws here.
      await this.readStream(stream, 0, 1);
      throw new WrongRevision();
    }
    const giveUpAt = Date.now() + RESEND_FOR_MS;
    const send = (session: Session): Promise<Position> => session.append(this.prefix + stream, onServer, records);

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
    const records = await session.readStream(this.prefix + stream, Math.max(0, from - this.offsets.of(stream)), limit);
    // A process learns from this stream that an import has ended, and that may be since the log was opened.
    if (stream === IDENTITY_STREAM) await this.offsets.refresh();
    return this.ownRecords(records);
  }

  async startAt(stream: string, revision: number): Promise<void> {
    if ((await this.readStream(stream, 0, 1)).length > 0) throw new WrongRevision();
    await this.offsets.add({ stream, offset: revision });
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
    const session = await this.connection.session();
    await raiseTruncation(session, this.prefix + stream, beforeRevision - this.offsets.of(stream)).catch(unlessErased);
  }

  async truncatedSince(position: Position): Promise<Map<string, number>> {
    const truncated = new Map(position === 0 ? this.offsets.byStream : []);
    for (const [stream, first] of await this.removals.truncatedAfter(position || (await this.start())))
      truncated.set(stream, first + this.offsets.of(stream));
    return truncated;
  }

  reclaimSpace(signal: AbortSignal): Promise<void> {
    return this.scavenger.step(signal);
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

  /** This namespace's events without its prefix, leaving out tombstones, the adapter's own streams and the types in `skip`. */
  private ownRecords(events: LogRecord[], skip?: ReadonlySet<string>): LogRecord[] {
    return events.flatMap((event) => {
      const stream = event.stream.slice(this.prefix.length);
      if (!event.stream.startsWith(this.prefix) || event.type.startsWith('$') || skip?.has(event.type)) return [];
      if (stream === OFFSETS_STREAM || stream === SCAVENGES_STREAM) return [];
      return { ...event, stream, revision: event.revision + this.offsets.of(stream) };
    });
  }
}

function unlessUnavailable(error: unknown): undefined {
  if (!(error instanceof LogUnavailable)) throw error;
}
