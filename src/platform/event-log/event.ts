import type { Position } from './event-log.js';

export interface Event<Type extends string = string, Data = unknown> {
  type: Type;
  data: Data;
}

/** Who and what brought an event about. */
export interface Cause {
  /** A user's id, `operator`, or null for Feedlog's own work. */
  actor: string | null;
  /** The id of the API key or the login that the actor used. It is no secret. */
  tokenId?: string;
  /** Shared by everything that one request or poll led to. */
  correlationId: string;
  /** The request or the event that led straight to this. */
  causationId: string;
}

/** An event as a decision's fold sees it, before it has a place in the log. */
export type Stamped<E extends Event = Event> = E & Cause & { id: string; at: string; stream: string; revision: number };

export type Recorded<E extends Event = Event> = Stamped<E> & {
  position: Position;
  /** The bytes of its data as JSON. */
  size: number;
  /** Why this version cannot read the event. Then `data` is not to be used. */
  unreadable?: string;
};

/** Enough to find an event in its stream, and to tell it from what a restored log may have in its place. */
export type EventRef = Pick<Recorded, 'id' | 'revision' | 'position'>;

export interface EventKind {
  /** Each turns one schema version's data into the next one's, so the current version is their number plus one. */
  upcasts?: ((data: never) => unknown)[];
  /** Fields of `data` that no history, export of an account or browser of the log may show. */
  secrets?: string[];
  /** The event is an `Erasure`. */
  erases?: boolean;
  /** Earlier events of its stream are truncated after it. */
  truncates?: boolean;
}

/** Every type of a feature's events. */
export type EventKinds<E extends Event = Event> = Record<E['type'], EventKind>;

/** Holds only ids. Projections obey it, and a saga then erases `streams`. */
export type Erasure<Type extends string = string, Ids = object> = Event<Type, Ids & { streams: string[] }>;

export function causedBy(event: Recorded): Cause {
  return { actor: null, correlationId: event.correlationId, causationId: event.id };
}

/** For work that nothing outside asked for, such as a poll that fell due. */
export function ownCause(id: string): Cause {
  return { actor: null, correlationId: id, causationId: id };
}

export function assertReadable(event: Recorded): void {
  if (event.unreadable) throw new Error(`Event ${event.revision} of ${event.stream} ${event.unreadable}`);
}
