// An operation is a mark event in a reader's stream, together with the events after it that have `continues`.
import type { Stamped } from '../../../platform/event-log/event.js';
import type { Marked } from '../entries/entry.contract.js';
import { countOf, type ReaderEvent, unionOfEntries } from '../reader/reader.events.js';

/** The operation of a bulk mark that changed nothing, and so wrote no event. */
export const NO_OPERATION = 'none';

/** An operation's id: the revision of its first event, and the start of that event's id as a check. */
export function operationOf({ revision, id }: Stamped): string {
  return `${revision}-${id.slice(0, 8)}`;
}

export function revisionOf(operation: string): number {
  return Number(/^(\d{1,15})-/.exec(operation)?.[1] ?? 0);
}

/** An entry that several of the events changed counts once. */
export function markedBy(events: Stamped<ReaderEvent>[]): Marked {
  const entries = unionOfEntries(events.flatMap(({ data }) => ('entries' in data ? [data.entries] : [])));
  return { marked: countOf(entries), operation: events[0] ? operationOf(events[0]) : NO_OPERATION };
}
