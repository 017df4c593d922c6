import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../primitives/problems.js';
import { logger } from '../../telemetry/logger.js';
import type { Position } from '../event-log.js';
import { Session } from './session.js';

/** Between attempts to reconnect. It also lets the old client finish failing its appends before a new one starts any. */
const RECONNECT_DELAY_MS = 50;
/** How long a call made during an outage waits for an attempt to reconnect. */
const RECONNECT_WAIT_MS = 200;
const WARN_EVERY_MS = 10_000;

/** Holds the current session, and replaces it when it has ended and a caller needs one. */
export class Connection {
  closed = false;
  private reconnecting?: Promise<void>;
  private highestSeen: Position = 0;
  private nextWarningAt = 0;

  private constructor(
    private readonly url: string,
    private latest: Session,
  ) {}

  /** Throws `Unavailable` if the server is down, and another error if waiting cannot help. */
  static async open(url: string): Promise<Connection> {
    const session = new Session(url);
    await session.connect();
    return new Connection(url, session);
  }

  get isOpen(): boolean {
    return !this.latest.ended.aborted;
  }

  /** Throws `LogUnavailable` during an outage. */
  async session(): Promise<Session> {
    if (!this.isOpen && !this.closed) {
      this.reconnecting ??= this.reconnect().finally(() => (this.reconnecting = undefined));
      await Promise.race([this.reconnecting, sleep(RECONNECT_WAIT_MS)]);
    }
    this.latest.ended.throwIfAborted();
    return this.latest;
  }

  /** Remembers how far the log reaches, so that a server which comes back with less is refused. */
  notePosition(position: Position): Position {
    this.highestSeen = Math.max(this.highestSeen, position);
    return position;
  }

  close(): void {
    this.closed = true;
    this.latest.end(new Error('The log is closed.'));
  }

  private async reconnect(): Promise<void> {
    this.warn(this.latest.ended.reason as Error);
    await sleep(RECONNECT_DELAY_MS);
    const session = new Session(this.url);
    // If connecting fails, the session has ended and holds the reason.
    const head = await session.connect().catch(() => Infinity);
    if (head < this.highestSeen)
      session.end(new Error('It holds less than before, so it was emptied or restored. Restart Feedlog.'));
    this.latest = session;
    if (this.closed) this.close();
    if (!this.isOpen) return;
    logger.info('The event log (EventStoreDB) is back.');
    this.nextWarningAt = 0;
  }

  private warn(fault: Error): void {
    if (Date.now() < this.nextWarningAt) return;
    logger.warn(`${fault.message} ${messageOf(fault.cause)}`);
    this.nextWarningAt = Date.now() + WARN_EVERY_MS;
  }
}
