// Which entries are scraped. Each answer goes by positions in the log, so a replay asks for nothing new.
import type { Position } from '../../platform/event-log/event-log.js';
import type { FeedView } from '../feeds/feed/feed.contract.js';
import { countWhile, type Ranges, subtract, upTo, valuesOf } from '../../platform/primitives/ranges.js';

/** Of the entries that a new source starts with, so that an archive is not crawled whole. */
const MAX_AT_START = 100;
/** Of the entries that one fetch brings. */
const MAX_IN_FETCH = 1000;

type Arrivals = FeedView['arrivals'];

/** What one user has asked of one feed, over time. `stages` is null while that is nothing. */
export interface FullTextPreference {
  changes: { position: Position; stages: string[] | null }[];
}

/** The stages that anybody asked for at a position, or null if nobody asked for the full text. */
export function stagesAt(preferences: FullTextPreference[], position: Position): string[] | null {
  const standing = preferences.map(({ changes }) => changes.findLast((change) => change.position < position)?.stages);
  return standing.some(Boolean) ? [...new Set(standing.flatMap((stages) => stages ?? []))] : null;
}

export function isWithinFetchLimit({ seqs }: Arrivals, seq: number): boolean {
  const last = seqs[countWhile(seqs.length, (index) => (seqs[index] as number) < seq)] ?? seq;
  return last - seq < MAX_IN_FETCH;
}

/** The newest sequences of a source that was added at `position`. */
export function startingEntries({ seqs, positions }: Arrivals, position: Position, hidden: Ranges): number[] {
  const head = seqs[countWhile(seqs.length, (index) => (positions[index] as number) < position) - 1] ?? 0;
  return [...valuesOf(subtract(upTo(head), hidden))].slice(-MAX_AT_START);
}
