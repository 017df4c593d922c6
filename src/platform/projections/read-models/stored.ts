import type { Model } from 'mongoose';
import type { Position } from '../../event-log/event-log.js';

export interface Doc {
  _id: string | number;
}

/**
 * A document with the position of the last event folded into it. A removed document leaves a tombstone, marked `gone`,
 * which keeps a slower leader from writing it back. Tombstones have no other fields, so a filter on one skips them.
 */
export type Stored<D extends Doc> = D & { position: Position; gone?: true };

/** The collection of any read model. */
export type StoredModel = Model<Stored<Doc>>;
