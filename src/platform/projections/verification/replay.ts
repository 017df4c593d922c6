import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../../event-log/event-log.js';
import type { EventStore } from '../../event-log/event-store.js';
import type { EventKinds } from '../../event-log/event.js';
import type { LogTail } from '../../event-log/log-tail.js';
import { Conflict } from '../../primitives/problems.js';
import { type Apply, applyPage } from '../runner/apply-page.js';

/** How a live document differs from what the log gives: it is `missing`, `extra`, or `changed` in some fields. */
export interface Difference {
  id: string;
  kind: 'missing' | 'extra' | 'changed';
  fields: { field: string; live: string | null; replayed: string | null }[];
}

interface ReplayContext {
  store: EventStore;
  tail: LogTail;
  kinds: EventKinds;
  consumer: string;
  types: ReadonlySet<string>;
  /** Waits until the live projection has all that this node has seen, and gives its generation. */
  caughtUp: () => Promise<number>;
  signal: AbortSignal;
}

/** Replays the log in steps for one verification, and helps to tell a real difference from a concurrent write. */
export class Replay {
  readonly close: () => void;
  /** How many events have been replayed. */
  events = 0;
  private position: Position = 0;
  private lastErasure: Position = 0;

  constructor(
    private readonly context: ReplayContext,
    /** The live generation that is being checked. */
    readonly generation: number,
  ) {
    this.close = context.tail.listen(({ type, position }) => {
      const { erases, truncates } = context.kinds[type] ?? {};
      if ((erases || truncates) && context.types.has(type)) this.lastErasure = position;
    });
  }

  /** A position at or after all that is committed. */
  async head(): Promise<Position> {
    await this.context.tail.catchUp();
    return this.context.tail.position;
  }

  /** Waits for the live projection, and gives a position up to which it has applied everything. */
  async settled(): Promise<Position> {
    this.context.signal.throwIfAborted();
    const position = await this.head();
    if ((await this.context.caughtUp()) !== this.generation)
      throw new Conflict('A rebuild took over during this check. Run it again.');
    return position;
  }

  /** Hands `apply` the events up to `target` that it has not had yet. */
  async advance(target: Position, apply: Apply): Promise<void> {
    const { store, types, consumer, signal } = this.context;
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

  /** Whether an erasure or a truncation followed `position`. If so, the replay may lack events that the live projection showed then. */
  async erasedAfter(position: Position): Promise<boolean> {
    await this.head();
    return this.lastErasure > position;
  }
}
