import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../../event-log/event-log.js';
import type { EventStore } from '../../event-log/event-store.js';
import type { EventKinds } from '../../event-log/event.js';
import type { LogTail } from '../../event-log/log-tail.js';
import { Conflict } from '../../primitives/problems.js';
import { type Apply, applyPage } from '../runner/poison.js';

/** How a live document differs from what the log gives: it is `missing`, `extra`, or `changed` in some fields. */
export interface Difference {
  id: string;
  kind: 'missing' | 'extra' | 'changed';
  fields: { field: string; live: string | null; replayed: string | null }[];
}

interface Using {
  store: EventStore;
  tail: LogTail;
  kinds: EventKinds;
  consumer: string;
  types: ReadonlySet<string>;
  /** Waits until the live projection has all that this node has seen, and gives its generation. */
  caughtUp: () => Promise<number>;
  signal: AbortSignal;
}

/** The log for one verification, in steps, and what is needed to tell a difference from a write in flight. */
export class Replay {
  readonly close: () => void;
  /** How many events have been replayed. */
  events = 0;
  private position: Position = 0;
  private lastErasure: Position = 0;

  constructor(
    private readonly using: Using,
    /** The live generation that is being checked. */
    readonly generation: number,
  ) {
    this.close = using.tail.listen(({ type, position }) => {
      if (using.kinds[type]?.erases && using.types.has(type)) this.lastErasure = position;
    });
  }

  /** A position at or after all that is committed. */
  async head(): Promise<Position> {
    await this.using.tail.catchUp();
    return this.using.tail.position;
  }

  /** Waits for the live projection, and gives a position up to which it has applied everything. */
  async settled(): Promise<Position> {
    this.using.signal.throwIfAborted();
    const position = await this.head();
    if ((await this.using.caughtUp()) !== this.generation)
      throw new Conflict('A rebuild took over during this check. Run it again.');
    return position;
  }

  /** Hands `apply` the events up to `target` that it has not had yet. */
  async advance(target: Position, apply: Apply): Promise<void> {
    const { store, types, consumer, signal } = this.using;
    while (this.position < target) {
      await nextTurn(undefined, { signal });
      const page = await store.readAll(this.position, types);
      const position = Math.min(page.position, target);
      const events = page.events.filter((event) => event.position <= position);
      await applyPage({ store, consumer, apply }, this.position, { events, position });
      this.events += events.length;
      this.position = position;
    }
  }

  /** If so, the replay may have missed events that the live projection, at `position`, still showed. */
  async erasedAfter(position: Position): Promise<boolean> {
    await this.head();
    return this.lastErasure > position;
  }
}
