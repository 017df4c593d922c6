import type { Event, EventKinds } from '../../platform/event-log/event.js';

/** `clockTime` is the time that retention has now reached, or null if this run leaves that as it was. */
export type RetentionStarted = Event<'RetentionStarted', { discoveredBefore: string; clockTime: string | null }>;

/** Every feed has been pruned as far as `discoveredBefore`. The counts leave out what was done before a crash. */
export type RetentionFinished = Event<
  'RetentionFinished',
  { discoveredBefore: string; entries: number; bytes: number }
>;

/** In `retention`. */
export type RetentionEvent = RetentionStarted | RetentionFinished;

export const retentionEvents: EventKinds<RetentionEvent> = { RetentionStarted: {}, RetentionFinished: {} };

export const RETENTION_STREAM = 'retention';
