// Which entries are scraped. Each answer goes by positions in the log, so a replay asks for nothing new.
import type { Position } from '../../platform/event-log/event-log.js';
import type { Timeline } from '../feeds/timeline/timeline.contract.js';
import { intersect, type Ranges, subtract, upTo } from '../../platform/primitives/ranges.js';

/** Of the entries that a new source starts with, so that an archive is not crawled whole. */
const MAX_AT_START = 100;
/** Of the entries that one fetch brings. */
const MAX_IN_FETCH = 1000;

/** What one user has asked of one feed, over time. `stages` is null while that is nothing. */
export interface FullTextPreference {
  changes: { position: Position; stages: string[] | null }[];
}

/** The stages that anybody asked for at a position, or null if nobody asked for the full text. */
export function stagesAt(preferences: FullTextPreference[], position: Position): string[] | null {
  const standing = preferences.map(({ changes }) => changes.findLast((change) => change.position < position)?.stages);
  return standing.some(Boolean) ? [...new Set(standing.flatMap((stages) => stages ?? []))] : null;
}

export function isWithinFetchLimit(timeline: Timeline, seq: number): boolean {
  const entry = timeline.entry(seq);
  return entry !== undefined && timeline.entry(seq + MAX_IN_FETCH)?.time !== entry.time;
}

/** The newest sequences of a source that was added at `position`. */
export function startingEntries(timeline: Timeline, position: Position, hidden: Ranges): number[] {
  const had = intersect(timeline.entries, subtract(upTo(timeline.lastAtPosition(position)), hidden));
  const seqs: number[] = [];
  for (const [from, to] of had.toReversed())
    for (let seq = to; seq >= from && seqs.length < MAX_AT_START; seq--) seqs.push(seq);
  return seqs.reverse();
}
