import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../../event-log/event-log.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import { PositionWaiter } from '../../concurrency/position-waiter.js';

/** How many pages the quickest may be ahead of the slowest, which bounds the memory. */
const WINDOW = 2;
/** One that holds the others up for this long is left to read by itself. */
const PATIENCE_MS = 2000;
/** How many pages with nothing for a member pass before it is told, since each telling costs a checkpoint. */
const EMPTY_PAGES = 16;

interface Link {
  index: number;
  after: Position;
  read?: Promise<{ page: EventPage; next: Link }>;
}

export interface Cursor {
  /** The member's next page, or undefined once it has to read by itself. */
  next(): Promise<EventPage | undefined>;
  leave(): void;
}

/** Projections that catch up from the same position, as when all are rebuilt. They read and decode the log once, a page ahead. */
export class SharedCatchUpReader {
  private static readonly boarding = new WeakMap<EventStore, SharedCatchUpReader>();

  private readonly types = new Set<string>();
  private readonly members = new Map<Cursor, Link>();
  private readonly slowest = new PositionWaiter();

  private constructor(
    private readonly store: EventStore,
    private readonly start: Position,
    private readonly end: Position,
  ) {}

  /** Joins the reader that has yet to leave from `start`, or begins one that goes as far as `end`. */
  static join(store: EventStore, types: ReadonlySet<string>, start: Position, end: Position): Cursor {
    const waiting = SharedCatchUpReader.boarding.get(store);
    const reader =
      waiting?.start === start && waiting.members.size > 0 ? waiting : new SharedCatchUpReader(store, start, end);
    SharedCatchUpReader.boarding.set(store, reader);
    const cursor: Cursor = { next: () => reader.next(cursor, types), leave: () => reader.move(cursor, undefined) };
    const [first = { index: 0, after: start }] = reader.members.values();
    reader.members.set(cursor, first);
    for (const type of types) reader.types.add(type);
    return cursor;
  }

  private async next(cursor: Cursor, types: ReadonlySet<string>): Promise<EventPage | undefined> {
    if (SharedCatchUpReader.boarding.get(this.store) === this) SharedCatchUpReader.boarding.delete(this.store);
    let found: EventPage | undefined;
    for (let count = 0; count < EMPTY_PAGES && !found?.events.length; count++) {
      const link = this.members.get(cursor);
      if (!link || link.after >= this.end) break;
      if (!(await this.slowest.reached(link.index - WINDOW, PATIENCE_MS))) {
        for (const [other, { index }] of this.members) if (index < link.index - WINDOW) other.leave();
      }
      const { page, next } = await this.read(link);
      if (this.members.has(cursor)) this.move(cursor, next.after < this.end ? next : undefined);
      // Whoever needs that page gets its failure.
      if (next.after < this.end) this.read(next).catch(() => undefined);
      found = { ...page, events: page.events.filter((event) => this.store.wants(types, event)) };
    }
    return found;
  }

  /** The embedded log reads without yielding, and a long catch-up must not hold up requests. */
  private read(link: Link): NonNullable<Link['read']> {
    return (link.read ??= nextTurn()
      .then(() => this.store.readAll(link.after, this.types))
      .then((page) => ({ page, next: { index: link.index + 1, after: page.position } })));
  }

  private move(cursor: Cursor, to: Link | undefined): void {
    if (to) this.members.set(cursor, to);
    else this.members.delete(cursor);
    this.slowest.set(Math.min(...[...this.members.values()].map(({ index }) => index)));
  }
}
