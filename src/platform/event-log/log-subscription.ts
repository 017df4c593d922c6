import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from './event-log.js';
import type { EventPage, EventStore } from './event-store.js';
import type { Recorded } from './event.js';
import type { LogTail } from './log-tail.js';

const INBOX_BYTES = 24 * 1024 * 1024;
const BATCH_BYTES = 2 * 1024 * 1024;
const EVENT_OVERHEAD = 600;

/**
 * Hands one consumer the events of some types, in order and at its own pace: from the tail while it keeps up, and from
 * the log when it has fallen behind, so that a slow consumer holds no more than its inbox.
 */
export class LogSubscription {
  readonly close: () => void;
  private inbox: Recorded[] = [];
  private bytes = 0;
  /** The inbox has every wanted event after this. */
  private inboxAfter: Position;

  constructor(
    private readonly tail: LogTail,
    private readonly store: EventStore,
    private readonly types: ReadonlySet<string>,
    onArrival: () => void,
  ) {
    this.inboxAfter = tail.position;
    this.close = tail.listen((event) => {
      if (!store.wants(types, event)) return;
      this.inbox.push(event);
      this.bytes += event.size + EVENT_OVERHEAD;
      if (this.bytes > INBOX_BYTES) [this.inbox, this.bytes, this.inboxAfter] = [[], 0, event.position];
      if (this.inbox.length <= 1) onArrival();
    });
  }

  /** Whether a wanted event may lie after `position`. */
  hasAfter(position: Position): boolean {
    return position < (this.inbox.at(-1)?.position ?? this.inboxAfter);
  }

  /** Whether a whole batch is waiting, so that nothing is gained by letting more gather. */
  hasBatchAfter(position: Position): boolean {
    return position < this.inboxAfter || this.bytes >= BATCH_BYTES;
  }

  async next(after: Position): Promise<EventPage> {
    if (after < this.inboxAfter) {
      // The embedded log reads without yielding, and a long catch-up must not hold up requests.
      await nextTurn();
      return this.store.readAll(after, this.types);
    }
    let [count, taken] = [0, 0];
    for (const event of this.inbox) {
      if (taken >= BATCH_BYTES) break;
      taken += event.size + EVENT_OVERHEAD;
      count++;
    }
    const events = this.inbox.splice(0, count);
    this.bytes -= taken;
    this.inboxAfter = (this.inbox.length > 0 && events.at(-1)?.position) || this.tail.position;
    return { events: events.filter((event) => event.position > after), position: Math.max(after, this.inboxAfter) };
  }
}
