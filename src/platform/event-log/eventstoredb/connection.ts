import { once } from 'node:events';
import { EventStoreDBClient, NotLeaderError } from '@eventstore/db-client';
import grpc from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { logger } from '../../telemetry/logger.js';
import { WakeSignal, pause } from '../../concurrency/wake-signal.js';
import { messageOf } from '../../primitives/problems.js';
import { PositionWaiter } from '../../concurrency/position-waiter.js';
import type { Position } from '../event-log.js';
import { LogUnavailable, Session } from './session.js';

const MIN_BACK_OFF_MS = 50;
const MAX_BACK_OFF_MS = 2000;
/** How long a call made during an outage waits to learn whether it is over. */
const GLANCE_MS = 150;
/** gRPC's status for a server that cannot be reached, on which the client looks for another. */
const UNAVAILABLE = Object.assign(new Error('Unavailable'), { code: 14, details: '' });

/** Keeps one session open. Between sessions calls fail at once, while it looks for the server with back-off. */
export class Connection {
  private session?: Session;
  private fault = new LogUnavailable(new Error('Not yet connected.'));
  private highest: Position = 0;
  private readonly attempts = new PositionWaiter();
  private readonly demand = new WakeSignal();
  private readonly closing = new AbortController();

  private constructor(private readonly client: EventStoreDBClient) {}

  /** Throws `Unavailable` if the server is away, and another error if waiting cannot help. */
  static async open(url: string): Promise<Connection> {
    const connection = new Connection(clientFor(url));
    const session = await connection.connect().catch((error: unknown) => {
      if (!(error instanceof LogUnavailable && error.cause instanceof NotLeaderError)) throw error;
      return connection.connect();
    });
    void connection.maintain(session, connection.closing.signal);
    return connection;
  }

  get openSession(): Session | undefined {
    return this.session?.ended.aborted ? undefined : this.session;
  }

  /** The open session, if there is one within `patienceMs`. */
  async current(patienceMs = GLANCE_MS): Promise<Session> {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      if (this.openSession) return this.openSession;
      this.demand.wake();
      const attempted = await this.attempts.reached(this.attempts.value + 1, deadline - Date.now());
      if (!attempted || this.closing.signal.aborted) throw this.fault;
    }
  }

  /** Waits for a session without hurrying the attempts. Undefined if `signal` aborts first. */
  async whenOpen(signal: AbortSignal): Promise<Session | undefined> {
    while (!signal.aborted && !this.closing.signal.aborted) {
      if (this.openSession) return this.openSession;
      await this.attempts.reached(this.attempts.value + 1, GLANCE_MS);
    }
    return undefined;
  }

  /** Notes how far the log is known to reach. */
  saw(position: Position): Position {
    this.highest = Math.max(this.highest, position);
    return position;
  }

  close(): void {
    this.closing.abort();
    this.session?.end(new Error('The log is closed.'));
  }

  private async connect(): Promise<Session> {
    const stub = await this.client['execute'](grpc.StreamsClient, 'connect', (found) => Promise.resolve(found)).catch(
      (cause: unknown) => Promise.reject(new LogUnavailable(cause)),
    );
    const session = new Session(this.client, stub);
    try {
      if ((await session.head()) < this.highest)
        throw session.end(new Error('It holds less than before, so it was emptied or restored. Restart Feedlog.'));
      return (this.session = session);
    } catch (error) {
      await this.discard(session, error);
      throw error;
    }
  }

  private async maintain(first: Session, signal: AbortSignal): Promise<void> {
    for (let session: Session | undefined = first; session; session = await this.reconnect(signal)) {
      if (signal.aborted) this.close();
      if (!session.ended.aborted) await once(session.ended, 'abort');
      await this.discard(session, undefined);
    }
  }

  private async reconnect(signal: AbortSignal): Promise<Session | undefined> {
    let reportAt = 0;
    for (let backOffMs = MIN_BACK_OFF_MS; !signal.aborted; backOffMs = Math.min(2 * backOffMs, MAX_BACK_OFF_MS)) {
      if (Date.now() >= reportAt) {
        logger.warn(`${this.fault.message} ${messageOf(this.fault.cause)}`);
        reportAt = Date.now() + 10_000;
      }
      await pause(MIN_BACK_OFF_MS, signal);
      await this.demand.wait(backOffMs - MIN_BACK_OFF_MS, signal);
      const session = await this.connect().catch(() => undefined);
      this.attempts.set(this.attempts.value + 1);
      if (!session) continue;
      logger.info('The event log (EventStoreDB) is back.');
      return session;
    }
    return undefined;
  }

  /** Has the client close the session's channel, and next try the leader that was named, or else discover one. */
  private async discard(session: Session, cause: unknown): Promise<void> {
    this.fault = session.end(cause);
    const redirect = this.fault.cause instanceof NotLeaderError ? this.fault.cause : UNAVAILABLE;
    await this.client['handleError'](session.stub, redirect);
  }
}

function clientFor(url: string): EventStoreDBClient {
  try {
    return EventStoreDBClient.connectionString(url);
  } catch (error) {
    // A parse error quotes the string, and with it the password.
    const { expected } = error as { expected?: string };
    throw new Error(`EVENTSTORE_URL: ${expected ? `cannot be parsed; expected ${expected}.` : messageOf(error)}`);
  }
}
