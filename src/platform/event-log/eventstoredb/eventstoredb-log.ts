import { coalesced } from '../../concurrency/batched.js';
import { Unavailable } from '../../primitives/problems.js';
import {
  assertFitsOneAppend,
  EventLog,
  type LogPage,
  type LogRecord,
  type NewRecord,
  PAGE_BYTES,
  type Position,
} from '../event-log.js';
import { Connection } from './connection.js';
import {
  appendRequest,
  type Filter,
  positionOf,
  readAllRequest,
  readBackRequest,
  readStreamRequest,
  recordsOf,
  subscribeRequest,
} from './messages.js';
import { LogUnavailable } from './session.js';

const PAGE_EVENTS = 500;
/** Long enough for a cluster to elect a new leader. */
const RESEND_PATIENCE_MS = 12_000;

/** The log on an EventStoreDB server or cluster: the streams whose names begin with one namespace and a dot. */
export class EventStoreDbLog extends EventLog {
  readonly shared = true;
  private first?: Position;

  private constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {
    super();
  }

  static async open(url: string, namespace: string): Promise<EventStoreDbLog> {
    return new EventStoreDbLog(await Connection.open(url), `${namespace}.`);
  }

  get reachable(): boolean {
    return this.connection.openSession !== undefined;
  }

  async append(stream: string, expectedRevision: number, records: NewRecord[]): Promise<Position> {
    assertFitsOneAppend(records);
    const request = appendRequest(this.prefix + stream, expectedRevision, records);
    const giveUpAt = Date.now() + RESEND_PATIENCE_MS;
    let session = await this.connection.current();
    for (let resent = false; ; resent = true) {
      try {
        // The server takes the same ids at the same revision only once, so an append whose answer was lost is sent again.
        if (resent) session = await this.connection.current(giveUpAt - Date.now());
        const position = await session.append(request);
        if (position > 0 && !resent) return this.connection.saw(position);
        const [last] = await this.readStream(stream, expectedRevision + records.length, 1);
        return last?.position ?? (await this.head());
      } catch (cause) {
        if (!(cause instanceof LogUnavailable)) throw cause;
        if (Date.now() >= giveUpAt)
          throw new Unavailable(`${cause.message} It went away during this write, which it may have saved.`, { cause });
      }
    }
  }

  async readStream(stream: string, from: number, limit: number): Promise<LogRecord[]> {
    const session = await this.connection.current();
    return recordsOf(await session.readInTurn(readStreamRequest(this.prefix + stream, from, limit)), this.prefix);
  }

  async readAll(after: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    // A filtered read does not tell how far it looked, but one that ends by itself has passed this.
    const head = await this.head();
    const page: LogPage = { records: [], position: after };
    if (head <= after) return page;
    const from = after || (await this.beginning());
    if (from === undefined) return { ...page, position: head };
    const filter: Filter = after > 0 && skip.size > 1 ? { notTypes: [...skip] } : { streamPrefix: this.prefix };
    const session = await this.connection.current();
    let [count, bytes] = [0, 0];
    for await (const events of session.read(readAllRequest(from, PAGE_EVENTS, filter))) {
      for (const event of events) {
        count++;
        if (positionOf(event) <= after) continue;
        page.records.push(...recordsOf([event], this.prefix, skip));
        page.position = positionOf(event);
        if ((bytes += event.getData_asU8().length) >= PAGE_BYTES) return page;
      }
    }
    return count < PAGE_EVENTS ? { ...page, position: Math.max(head, page.position) } : page;
  }

  async readBack(before: Position, skip: ReadonlySet<string> = new Set()): Promise<LogPage> {
    const filter: Filter = skip.size > 1 ? { notTypes: [...skip] } : { streamPrefix: this.prefix };
    const session = await this.connection.current();
    const page: LogPage = { records: [], position: before };
    let [count, bytes] = [0, 0];
    for await (const events of session.read(readBackRequest(before, PAGE_EVENTS, filter))) {
      for (const event of events) {
        count++;
        page.records.push(...recordsOf([event], this.prefix, skip));
        page.position = positionOf(event);
        if ((bytes += event.getData_asU8().length) >= PAGE_BYTES) return page;
      }
    }
    return count < PAGE_EVENTS ? { ...page, position: 0 } : page;
  }

  /**
   * It has no filter, and its positions come from events alone. So it reaches every `head`, also one that is a
   * tombstone, the record of a scavenge or an event of another namespace.
   */
  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    for (let position = after; !signal.aborted;) {
      const session = await this.connection.whenOpen(signal);
      if (!session) return;
      try {
        for await (const events of session.read(subscribeRequest(position), Infinity, signal)) {
          position = this.connection.saw(Math.max(...events.map(positionOf)));
          yield { records: recordsOf(events, this.prefix), position };
        }
        if (!signal.aborted) session.end(new Error('The server ended the subscription.'));
      } catch (error) {
        if (!(error instanceof LogUnavailable)) throw error;
      }
    }
  }

  async head(): Promise<Position> {
    return this.connection.saw(await (await this.connection.current()).head());
  }

  /** The data leaves the server's files at its next scavenge. */
  async erase(stream: string): Promise<void> {
    await (await this.connection.current()).tombstone(this.prefix + stream);
  }

  /** Where this log's first record is. The server scans all that it held before, so each process asks only once. */
  private readonly beginning = coalesced(async () => {
    if (this.first !== undefined) return this.first;
    const session = await this.connection.current();
    for await (const events of session.read(readAllRequest(0, 1, { streamPrefix: this.prefix })))
      [this.first] = events.map(positionOf);
    return this.first;
  });

  close(): Promise<void> {
    this.connection.close();
    return Promise.resolve();
  }
}
