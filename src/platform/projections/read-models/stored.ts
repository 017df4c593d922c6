import type { Position } from '../../event-log/event-log.js';

export interface Doc {
  _id: string | number;
}

/**
 * A document with the position of the last event folded into it. A removed one stays as a stub marked `gone`, which keeps
 * a slower leader from writing it back. A filter on any field of the model passes over the stubs.
 */
export type Stored<D extends Doc> = D & { position: Position; gone?: true };
