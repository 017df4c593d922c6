import type { Position } from '../../event-log/event-log.js';
import type { Recorded } from '../../event-log/event.js';

/** Something that follows the log from a checkpoint: a projection or a saga. Any provider of this class is run. */
export abstract class Consumer {
  abstract readonly name: string;
  abstract readonly types: readonly string[];
  /** Raising it builds the projection anew at the next start. */
  readonly version: number = 1;
  /** A saga acts on the world, so it is never rebuilt, and nothing waits for it. */
  readonly role: 'projection' | 'saga' = 'projection';
  /** Whether a batch gathers while nothing waits for it. */
  readonly gathers: boolean = true;
  /** Set by a projection of which each API node keeps its own copy, to a lasting id of that copy. */
  readonly copy?: string;

  /** Makes a generation's storage ready, and gives the position to go on from, at most `checkpoint`. */
  open(generation: number, checkpoint: Position): Promise<Position> {
    return Promise.resolve(checkpoint);
  }

  /** Applies a batch that reaches to `position`. After a crash the same events come again, cut into other batches. */
  abstract apply(events: Recorded[], generation: number, position: Position): Promise<void>;

  /** Drops the storage of every generation but those to `keep`. */
  prune?(keep: number[]): Promise<void>;
}
