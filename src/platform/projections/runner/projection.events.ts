import type { Event, EventKinds } from '../../event-log/event.js';

/** The operator's record that a consumer may pass over an event on which it fails. */
export type EventSkipped = Event<'EventSkipped', { consumer: string; event: string; reason: string }>;

export const projectionEvents: EventKinds<EventSkipped> = { EventSkipped: {} };

export function skipsStream(consumer: string): string {
  return `skips-${consumer}`;
}
