import type { OnApplicationShutdown } from '@nestjs/common';
import { logger } from '../telemetry/logger.js';
import { coalesced } from '../concurrency/batched.js';
import { pause } from '../concurrency/wake-signal.js';
import { messageOf, Unavailable } from '../primitives/problems.js';
import { PositionWaiter } from '../concurrency/position-waiter.js';
import type { EventLog, Position } from './event-log.js';
import type { EventStore } from './event-store.js';
import type { Recorded } from './event.js';

const TIMEOUT_MS = 3000;

export type Listener = (event: Recorded) => void;

/** This process's one subscription to the log. Caches, projections and sagas all listen to it. */
export class LogTail implements OnApplicationShutdown {
  private readonly listeners = new Set<Listener>();
  private readonly seen: PositionWaiter;
  private readonly stopping = new AbortController();
  private readonly head = coalesced(() => this.log.head());
  /** How far the log is known to reach, from appends and checkpoints. It holds while the log is down too. */
  private known: Position = 0;
  private readonly following: Promise<void>;

  constructor(
    private readonly log: EventLog,
    private readonly store: EventStore,
    start: Position,
  ) {
    this.seen = new PositionWaiter(start);
    this.following = this.follow(this.stopping.signal);
  }

  /** Listeners have had every event up to here, and get every later one. */
  get position(): Position {
    return this.seen.value;
  }

  /** A listener runs synchronously and must not throw. Gives the function that removes it. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Whether the tail reached `position` before the timeout. */
  reached(position: Position): Promise<boolean> {
    this.noteCommitted(position);
    return this.seen.reached(position, TIMEOUT_MS);
  }

  noteCommitted(position: Position): void {
    this.known = Math.max(this.known, position);
  }

  /** Waits until this process has seen every committed event. Only a shared log has to be asked for its head. */
  async catchUp(): Promise<void> {
    const head = !this.log.shared
      ? this.known
      : await this.head().catch((error: unknown) => {
          // The log is unreachable and has events that this process lacks, so it would show old data and accept revoked
          // tokens.
          throw this.known > this.position ? new TailBehind(messageOf(error)) : error;
        });
    if (!(await this.reached(head))) throw new TailBehind();
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.following;
  }

  private async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        for await (const page of this.log.follow(this.position, signal)) {
          const { events, position } = await this.store.decodePage(page);
          for (const event of events) for (const listener of this.listeners) listener(event);
          this.seen.set(position);
        }
      } catch (err) {
        logger.warn({ err }, 'Following the event log failed; trying again');
        await pause(500, signal);
      }
    }
  }
}

/** The log has events that this process has yet to see. */
export class TailBehind extends Unavailable {
  constructor(why = '') {
    super(`This node is behind the event log. ${why}`.trim());
  }
}
