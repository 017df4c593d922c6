import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../../event-log/event-log.js';
import type { EventPage, EventStore } from '../../event-log/event-store.js';
import { Watermark } from '../../concurrency/position-waiter.js';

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

export interface Seat {
  /** The member's next page, or undefined once it has to read by itself. */
  next(): Promise<EventPage | undefined>;
  leave(): void;
}

/** Projections that catch up from the same position, as when all are rebuilt. They read and decode the log once, a page ahead. */
export class Convoy {
  private static readonly boarding = new WeakMap<EventStore, Convoy>();

  private readonly types = new Set<string>();
  private readonly members = new Map<Seat, Link>();
  private readonly slowest = new Watermark();

  private constructor(
    private readonly store: EventStore,
    private readonly start: Position,
    private readonly end: Position,
  ) {}

  /** Joins the convoy that has yet to leave from `start`, or begins one that goes as far as `end`. */
  static join(store: EventStore, types: ReadonlySet<string>, start: Position, end: Position): Seat {
    const waiting = Convoy.boarding.get(store);
    const convoy = waiting?.start === start && waiting.members.size > 0 ? waiting : new Convoy(store, start, end);
    Convoy.boarding.set(store, convoy);
    const seat: Seat = { next: () => convoy.next(seat, types), leave: () => convoy.move(seat, undefined) };
    const [first = { index: 0, after: start }] = convoy.members.values();
    convoy.members.set(seat, first);
    for (const type of types) convoy.types.add(type);
    return seat;
  }

  private async next(seat: Seat, types: ReadonlySet<string>): Promise<EventPage | undefined> {
    if (Convoy.boarding.get(this.store) === this) Convoy.boarding.delete(this.store);
    let found: EventPage | undefined;
    for (let count = 0; count < EMPTY_PAGES && !found?.events.length; count++) {
      const link = this.members.get(seat);
      if (!link || link.after >= this.end) break;
      if (!(await this.slowest.reached(link.index - WINDOW, PATIENCE_MS))) {
        for (const [other, { index }] of this.members) if (index < link.index - WINDOW) other.leave();
      }
      const { page, next } = await this.read(link);
      if (this.members.has(seat)) this.move(seat, next.after < this.end ? next : undefined);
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

  private move(seat: Seat, to: Link | undefined): void {
    if (to) this.members.set(seat, to);
    else this.members.delete(seat);
    this.slowest.set(Math.min(...[...this.members.values()].map(({ index }) => index)));
  }
}
