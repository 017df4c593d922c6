import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../../event-log/event-log.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import { PositionWaiter } from '../../concurrency/position-waiter.js';

/** How many pages the fastest cursor may be ahead of the slowest, which bounds the memory. */
const WINDOW = 2;
/** A projection that stalls the shared reader for this long has to read on its own. */
const MAX_STALL_MS = 2000;
/** A cursor skips up to this many pages that have no event for it, since each page that it returns costs a checkpoint. */
const EMPTY_PAGES = 16;

/** A page in the linked list of pages, which is read at most once. */
interface Link {
  index: number;
  after: Position;
  read?: Promise<{ page: EventPage; next: Link }>;
}

export interface Cursor {
  /** The next page, or undefined once the projection has to read on its own. */
  next(): Promise<EventPage | undefined>;
  leave(): void;
}

/** Reads and decodes the log once for projections that catch up from the same position, as when all are rebuilt. */
export class SharedCatchUpReader {
  private static readonly joinable = new WeakMap<EventStore, SharedCatchUpReader>();

  private readonly types = new Set<string>();
  private readonly cursors = new Map<Cursor, Link>();
  private readonly slowest = new PositionWaiter();

  private constructor(
    private readonly store: EventStore,
    private readonly start: Position,
    private readonly end: Position,
  ) {}

  /** Joins a reader at `start` that has not read anything yet, or creates one that reads up to `end`. */
  static join(store: EventStore, types: ReadonlySet<string>, start: Position, end: Position): Cursor {
    const waiting = SharedCatchUpReader.joinable.get(store);
    const reader =
      waiting?.start === start && waiting.cursors.size > 0 ? waiting : new SharedCatchUpReader(store, start, end);
    SharedCatchUpReader.joinable.set(store, reader);
    const cursor: Cursor = { next: () => reader.next(cursor, types), leave: () => reader.move(cursor, undefined) };
    const [first = { index: 0, after: start }] = reader.cursors.values();
    reader.cursors.set(cursor, first);
    for (const type of types) reader.types.add(type);
    return cursor;
  }

  private async next(cursor: Cursor, types: ReadonlySet<string>): Promise<EventPage | undefined> {
    if (SharedCatchUpReader.joinable.get(this.store) === this) SharedCatchUpReader.joinable.delete(this.store);
    let found: EventPage | undefined;
    for (let count = 0; count < EMPTY_PAGES && !found?.events.length; count++) {
      const link = this.cursors.get(cursor);
      if (!link || link.after >= this.end) break;
      if (!(await this.slowest.reached(link.index - WINDOW, MAX_STALL_MS))) {
        for (const [other, { index }] of this.cursors) if (index < link.index - WINDOW) other.leave();
      }
      const { page, next } = await this.read(link);
      if (this.cursors.has(cursor)) this.move(cursor, next.after < this.end ? next : undefined);
      // Reads one page ahead. A failure reaches the cursor that asks for that page.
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
    if (to) this.cursors.set(cursor, to);
    else this.cursors.delete(cursor);
    this.slowest.set(Math.min(...[...this.cursors.values()].map(({ index }) => index)));
  }
}
