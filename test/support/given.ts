import type { Aggregate } from '../../src/platform/event-log/aggregates/aggregate.js';
import type { Event, Stamped } from '../../src/platform/event-log/event.js';

/** The state that these events lead to, for testing a decision without a log. */
export function given<State, E extends Event>(aggregate: Aggregate<State, E>, ...events: E[]) {
  return events.reduce(
    (state, event, revision) => aggregate.evolve(state, { ...event, revision } as Stamped<E>),
    aggregate.initial(),
  );
}
