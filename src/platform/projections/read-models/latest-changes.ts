import type { Position } from '../../event-log/event-log.js';
import type { Recorded } from '../../event-log/event.js';

const MAX_KEYS = 100_000;

/** Tells a load how far the projection must have got, and which erasures the loaded documents may not reflect yet. */
export class LatestChanges<Key> {
  private readonly positions = new Map<Key, Position>();
  private removals: Recorded[] = [];

  /** A key that is not listed has not changed after `floor`. */
  constructor(private floor: Position) {}

  note(key: Key, position: Position): void {
    if (this.positions.set(key, position).size > MAX_KEYS) this.noteAll(position);
  }

  noteAll(position: Position): void {
    this.positions.clear();
    this.floor = position;
  }

  /** For an event that removes documents by a filter, and so names no keys. Removals up to `applied` are dropped. */
  noteRemoval(event: Recorded, applied: Position): void {
    this.removals = [...this.removalsAfter(applied), event];
  }

  /** The removals after `applied`. Earlier ones raise the floor, which makes a load wait only if MongoDB is wiped. */
  removalsAfter(applied: Position): Recorded[] {
    const lastApplied = this.removals.findLast(({ position }) => position <= applied);
    this.floor = Math.max(this.floor, lastApplied?.position ?? 0);
    this.removals = this.removals.filter(({ position }) => position > applied);
    return [...this.removals];
  }

  latestOf(keys: readonly Key[]): Position {
    let latest = this.floor;
    for (const key of keys) latest = Math.max(latest, this.positions.get(key) ?? 0);
    return latest;
  }
}
