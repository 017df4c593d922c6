import type { Position } from '../../event-log/event-log.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import { assertReadable, type Recorded } from '../../event-log/event.js';
import { messageOf } from '../../primitives/problems.js';
import { isOutage } from '../../mongo/mongo.js';
import { type EventSkipped, skipsStream } from './projection.events.js';

export type Apply = (events: Recorded[], position: Position) => Promise<void>;

/** An event that a consumer fails on, and that the operator has not skipped. Everything up to `reached` is applied. */
export class EventFailed extends Error {
  constructor(
    readonly event: Recorded,
    readonly reached: Position,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

/**
 * Applies the page that follows `after`. A page that fails is halved until the failing event is alone, so that the
 * events before it are applied. A skipped event is ignored only while it still fails, so a rebuild after a fix applies it.
 */
export async function applyPage(
  target: { store: EventStore; consumer: string; apply: Apply },
  after: Position,
  { events, position }: EventPage,
): Promise<void> {
  try {
    events.forEach(assertReadable);
    await target.apply(events, position);
  } catch (error) {
    const half = Math.ceil(events.length / 2);
    const middle = events[half - 1];
    if (isOutage(error) || !middle) throw error;
    if (events.length > 1) {
      await applyPage(target, after, { events: events.slice(0, half), position: middle.position });
      return applyPage(target, middle.position, { events: events.slice(half), position });
    }
    for await (const { data } of target.store.read<EventSkipped>(skipsStream(target.consumer))) {
      // The empty batch lets a consumer that stores its own position move it.
      if (data.event === middle.id) return target.apply([], position);
    }
    throw new EventFailed(middle, after, error);
  }
}
