import type { Position } from '../../event-log/event-log.js';
import type { Recorded } from '../../event-log/event.js';

/** Something that follows the log from a checkpoint: a projection or a saga. Any provider of this class is run. */
export abstract class Consumer {
  abstract readonly name: string;
  abstract readonly types: readonly string[];
  /** Raising it rebuilds the projection at the next start, while the old generation serves. */
  readonly version: number = 1;
  /** Raise it to `version` when the stored form changes. An older generation is then dropped, and queries wait. */
  readonly oldestReadableVersion: number = 1;
  /** A saga has side effects, so it is never rebuilt. No query waits for one. */
  readonly role: 'projection' | 'saga' = 'projection';
  /** Whether to wait briefly for more events, and so apply larger batches, while no query is waiting. */
  readonly delaysBatches: boolean = true;
  /** Set if each API node keeps its own copy of the projection: a stable id of this node's copy. */
  readonly localCopyId?: string;

  canRead(version: number): boolean {
    return version >= this.oldestReadableVersion && version <= this.version;
  }

  /** Makes a generation's storage ready, and gives the position to resume from, at most `checkpoint`. */
  open(generation: number, checkpoint: Position): Promise<Position> {
    return Promise.resolve(checkpoint);
  }

  /** Applies a batch that reaches to `position`. After a crash the same events come again, possibly in different batches. */
  abstract apply(events: Recorded[], generation: number, position: Position): Promise<void>;

  /** Drops the storage of every generation but those to `keep`. */
  prune?(keep: number[]): Promise<void>;
}
