import type { Event, Stamped } from '../event.js';

/** How one kind of stream folds into the state that decisions look at. */
export interface Aggregate<State, E extends Event> {
  initial(): State;
  /** May change `state` in place: only its stream's queue holds it. */
  evolve(state: State, event: Stamped<E>): State;
  /** Set for streams that grow long, to keep snapshots of them. Raise it when the state's shape changes. */
  snapshotVersion?: number;
  /** For a stream that gets truncated: a recent event that holds its secrets, to take the snapshot's key from. */
  snapshotKeyRevision?(state: State): number;
  /** Roughly the bytes that a state holds, where that can be many. */
  sizeOf?(state: State): number;
}

/** The events that follow from a command, and what the command's handler needs to know besides. */
export interface Decided<E, Result = undefined> {
  events: E[];
  result: Result;
}

/**
 * Decides a command from a stream's state, or throws a `Problem`. A decision with no result gives its events alone.
 * It runs again after a conflict, so it must change nothing.
 */
export type Decision<State, E extends Event, Result = undefined> = (state: State) => E[] | Decided<E, Result>;

/** For streams whose appends depend on nothing before them. */
export function statelessAggregate<E extends Event>(): Aggregate<null, E> {
  return { initial: () => null, evolve: () => null, snapshotVersion: 1 };
}
