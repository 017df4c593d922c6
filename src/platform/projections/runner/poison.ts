import type { Position } from '../../event-log/event-log.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import { assertReadable, type Recorded } from '../../event-log/event.js';
import { messageOf } from '../../primitives/problems.js';
import { isOutage } from '../../mongo/mongo.js';
import { type EventSkipped, skipsStream } from './projection.events.js';

export type Apply = (events: Recorded[], position: Position) => Promise<void>;

/** An event that a consumer fails on, and that the operator has not skipped. All up to `reached` is applied. */
export class Poisoned extends Error {
  constructor(
    readonly event: Recorded,
    readonly reached: Position,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

/**
 * Applies the page that follows `after`. One that fails is halved until the event at fault is alone, so that all before
 * it counts. A skipped event is passed over only while it still fails, so a rebuild after a fix applies it.
 */
export async function applyPage(
  using: { store: EventStore; consumer: string; apply: Apply },
  after: Position,
  { events, position }: EventPage,
): Promise<void> {
  try {
    events.forEach(assertReadable);
    await using.apply(events, position);
  } catch (error) {
    const half = Math.ceil(events.length / 2);
    const middle = events[half - 1];
    if (isOutage(error) || !middle) throw error;
    if (events.length > 1) {
      await applyPage(using, after, { events: events.slice(0, half), position: middle.position });
      return applyPage(using, middle.position, { events: events.slice(half), position });
    }
    for await (const { data } of using.store.read<EventSkipped>(skipsStream(using.consumer))) {
      // A consumer that keeps its own position has to hear that it has moved.
      if (data.event === middle.id) return using.apply([], position);
    }
    throw new Poisoned(middle, after, error);
  }
}
