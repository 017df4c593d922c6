import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from './event-log.js';
import type { EventPage, EventStore } from './event-store.js';
import type { Recorded } from './event.js';
import type { LogTail } from './log-tail.js';

const BUFFER_BYTES = 24 * 1024 * 1024;
const BATCH_BYTES = 2 * 1024 * 1024;
const EVENT_OVERHEAD = 600;

/**
 * Hands one consumer the events of some types, in order and at its own pace: from the tail while it keeps up, and from
 * the log when it has fallen behind, so that a slow consumer holds no more than its buffer.
 */
export class LogSubscription {
  readonly close: () => void;
  private buffer: Recorded[] = [];
  private bytes = 0;
  /** The buffer has every wanted event after this. */
  private bufferedAfter: Position;

  constructor(
    private readonly tail: LogTail,
    private readonly store: EventStore,
    private readonly types: ReadonlySet<string>,
    onArrival: () => void,
  ) {
    this.bufferedAfter = tail.position;
    this.close = tail.listen((event) => {
      if (!store.wants(types, event)) return;
      this.buffer.push(event);
      this.bytes += event.size + EVENT_OVERHEAD;
      if (this.bytes > BUFFER_BYTES) [this.buffer, this.bytes, this.bufferedAfter] = [[], 0, event.position];
      if (this.buffer.length <= 1) onArrival();
    });
  }

  /** Whether a wanted event may lie after `position`. */
  hasAfter(position: Position): boolean {
    return position < (this.buffer.at(-1)?.position ?? this.bufferedAfter);
  }

  /** Whether a whole batch is waiting, so that nothing is gained by waiting for more. */
  hasBatchAfter(position: Position): boolean {
    return position < this.bufferedAfter || this.bytes >= BATCH_BYTES;
  }

  async next(after: Position): Promise<EventPage> {
    if (after < this.bufferedAfter) {
      // The embedded log reads without yielding, and a long catch-up must not hold up requests.
      await nextTurn();
      return this.store.readAll(after, this.types);
    }
    let [count, taken] = [0, 0];
    for (const event of this.buffer) {
      if (taken >= BATCH_BYTES) break;
      taken += event.size + EVENT_OVERHEAD;
      count++;
    }
    const events = this.buffer.splice(0, count);
    this.bytes -= taken;
    this.bufferedAfter = (this.buffer.length > 0 && events.at(-1)?.position) || this.tail.position;
    return { events: events.filter((event) => event.position > after), position: Math.max(after, this.bufferedAfter) };
  }
}
