import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable, type Recorded } from '../../../platform/event-log/event.js';
import { type EntryEvent, type FeedEvent, feedStream, isEntryEvent } from '../feed/feed.events.js';
import type { Feed } from '../feed/feed.js';

/** An entry's event without its text, so that those of a long stream fit in memory. */
export type EntryEventRef = Pick<Recorded<EntryEvent>, 'type' | 'revision' | 'position' | 'size'> & { seq: number };

export type OldEvent = EntryEventRef | Recorded<Exclude<FeedEvent, EntryEvent>>;

/** A feed's events up to its first discovery at or after `before`. A truncation never goes further. */
export async function readOldEvents(store: EventStore, state: Feed, before: number): Promise<OldEvent[]> {
  const old: OldEvent[] = [];
  // The pages grow, because most feeds have few old events, and the rest of a page is read in vain.
  for (let [after, limit] = [(state.compaction?.firstRevision ?? 0) - 1, 16]; ; limit = Math.min(2 * limit, 256)) {
    const { events, last, more } = await store.readPage<FeedEvent>(feedStream(state.feed), after, limit);
    for (const event of events) {
      assertReadable(event);
      if (event.type === 'EntryDiscovered' && !isBefore(state, event, before)) return old;
      const { revision, position, size } = event;
      // A compaction takes the baseline from the feed's state, so the earlier ones need not fill memory.
      if (event.type === 'BaselineRecorded') event.data = { ...event.data, text: '' };
      old.push(isEntryEvent(event) ? { type: event.type, revision, position, size, seq: event.data.seq } : event);
    }
    if (!more) return old;
    after = last;
    await nextTurn();
  }
}

/** An event that a wrong clock dated in the future counts as of the time when that was noticed. */
export function isBefore(
  { clockCorrection }: Feed,
  { at, revision }: Pick<Recorded, 'at' | 'revision'>,
  time: number,
): boolean {
  return (
    Date.parse(at) < time ||
    (clockCorrection !== null && revision < clockCorrection.revision && clockCorrection.time < time)
  );
}
