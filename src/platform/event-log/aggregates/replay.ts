import type { EventStore } from '../event-store.js';
import { assertReadable, type Event } from '../event.js';
import type { Aggregate } from './aggregate.js';

/** A stream's state as it was at a time. */
export async function replay<State, E extends Event>(
  store: EventStore,
  aggregate: Aggregate<State, E>,
  stream: string,
  at: Date,
): Promise<State> {
  let state = aggregate.initial();
  for await (const event of store.read<E>(stream)) {
    if (Date.parse(event.at) > at.getTime()) break;
    assertReadable(event);
    state = aggregate.evolve(state, event);
  }
  return state;
}
