import type { Position } from '../../event-log/event-log.js';

const MAX_KEYS = 100_000;

/** Where in the log each of many things last changed, or somewhere later: how far a read of them has to wait. */
export class LatestChanges<Key> {
  private readonly positions = new Map<Key, Position>();

  /** Whatever is not listed has not changed after `floor`. */
  constructor(private floor: Position) {}

  note(key: Key, position: Position): void {
    if (this.positions.set(key, position).size > MAX_KEYS) this.noteAll(position);
  }

  noteAll(position: Position): void {
    this.positions.clear();
    this.floor = position;
  }

  latestOf(keys: readonly Key[]): Position {
    let latest = this.floor;
    for (const key of keys) latest = Math.max(latest, this.positions.get(key) ?? 0);
    return latest;
  }
}
