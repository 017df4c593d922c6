import { setImmediate as nextTurn } from 'node:timers/promises';
import { NO_STREAM, type Position } from '../../../platform/event-log/event-log.js';
import type { EventStore } from '../../../platform/event-log/event-store.js';
import type { Recorded } from '../../../platform/event-log/event.js';

const STREAM_STEP = 100;

/** A run of events, and the place to go on from. A place is a position in the log, or a revision in a stream. */
export interface Step {
  events: Recorded[];
  place: number;
}

/** Reads the log or one stream, up to its end at the time of creation. Both directions exclude the starting place. */
export interface Walk {
  start: number;
  end: number;
  placeOf(event: Recorded): number;
  forwards(after: number): AsyncIterable<Step>;
  backwards(before: number): AsyncIterable<Step>;
}

export function logWalk(store: EventStore, end: Position, types?: ReadonlySet<string>): Walk {
  return {
    start: 0,
    end,
    placeOf: ({ position }) => position,
    async *forwards(after) {
      for (let place = after; place < end; await nextTurn()) {
        const { events, position } = await store.readAll(place, types);
        yield { events, place: (place = position) };
      }
    },
    async *backwards(before) {
      for (let place = before; place > 0; await nextTurn()) {
        const { events, position } = await store.readBack(place, types);
        yield { events, place: (place = position) };
      }
    },
  };
}

export async function streamWalk(store: EventStore, stream: string): Promise<Walk> {
  const [first, end] = [await store.firstRevision(stream), await lastRevision(store, stream)];
  return {
    start: NO_STREAM,
    end,
    placeOf: ({ revision }) => revision,
    async *forwards(after) {
      for (let place = after; place < end; await nextTurn()) {
        const { events, last } = await store.readPage(stream, place, STREAM_STEP);
        yield { events, place: (place = last) };
      }
    },
    async *backwards(before) {
      for (let place = Math.min(before, end + 1); place > first; await nextTurn()) {
        const count = Math.min(place - first, STREAM_STEP);
        const { events } = await store.readPage(stream, place - count - 1, count);
        // After a truncation meanwhile, the page begins later than asked.
        yield { events: events.filter(({ revision }) => revision < place).reverse(), place: (place -= count) };
      }
    },
  };
}

/** `EventLog` reads a stream only forwards, so a binary search finds its end. */
async function lastRevision(store: EventStore, stream: string): Promise<number> {
  const has = async (revision: number): Promise<boolean> => (await store.readPage(stream, revision - 1, 1)).more;
  let [last, beyond] = [NO_STREAM, 0];
  while (await has(beyond)) [last, beyond] = [beyond, 2 * beyond + 1];
  while (beyond - last > 1) {
    const middle = Math.floor((last + beyond) / 2);
    if (await has(middle)) last = middle;
    else beyond = middle;
  }
  return last;
}
