// The events of retention, apart from `EntrySpared`. docs/architecture.md describes the steps that they record.
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Erasure, Event, Recorded } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import type { Credentials, FeedHeader } from './feed.contract.js';
import type { FetchSummary, Move } from './moves.js';

/** Announces a prune before it looks at what users keep. It replaces any earlier proposal. */
export type PruneProposed = Event<'PruneProposed', { feed: number; entries: Ranges }>;

/** Takes out of the proposal entries that somebody has just begun to keep. */
export type PruneVetoed = Event<'PruneVetoed', { feed: number; entries: Ranges }>;

/** Removes `entries` for good, and ends the proposal. No sequence is in two of these events. */
export type EntriesPruned = Event<'EntriesPruned', { feed: number; entries: Ranges; discoveredBefore: string }>;

/** What is kept of an event that the feed's stream no longer has. */
export type EventStamp = Pick<Recorded, 'id' | 'revision' | 'at' | 'correlationId' | 'causationId'>;

/** An `EntriesPruned`. */
export interface Prune extends EventStamp {
  entries: Ranges;
  discoveredBefore: string;
  /** In the log that the event was first written to. */
  position: Position;
}

export interface Proposal {
  revision: number;
  entries: Ranges;
}

/** An entry's place in lists, and when it arrived, in milliseconds. */
export interface Placement {
  seq: number;
  sortKey: number;
  time: number;
  /** The hashes by which its duplicates are found. Older events have none. */
  linkKey?: number;
  titleKey?: number;
}

/** The part of a feed's state whose size does not depend on its entries. Every `FeedCompacted` stores it. */
export interface FeedSummary extends FeedHeader {
  /** Set for a private feed. */
  owner: string | null;
  health: 'healthy' | 'failing' | 'gone';
  head: number;
  offered: Ranges;
  /** `head` as the latest recorded fetch left it, or would have but for a crash. */
  offeredHead: number;
  fetchRevision: number;
  /** Null while the feed is at its registered address, and for a private feed, which nobody finds by address. */
  move: Move | null;
  recentFetches: FetchSummary[];
  /** The latest time of its events, apart from those of processing and retention. */
  latestTime: number;
  /** The latest `FeedClockCorrected`. Events before it count as no later than `time`. */
  clockCorrection: { revision: number; time: number } | null;
  proposal: Proposal | null;
  /** The text of the latest `BaselineRecorded`. */
  baseline?: string;
  pruned: Ranges;
}

/** Where a feed's stream is truncated. */
export interface Truncation {
  /** The first revision that stays. */
  firstRevision: number;
  /** The last sequence that was discovered before it. */
  head: number;
  /** The feed's header just before it. */
  header: FeedHeader;
  /** The pruned entries whose identities are dropped. */
  forgotten: Ranges;
  /** The prunes that are no longer listed one by one, as one with the stamp of the latest. */
  earlierPrunes: Prune | null;
}

/**
 * Makes the events before `truncation.firstRevision` unnecessary. A replay may have met any of them, or none, and must
 * have the same state after this event.
 *
 * `identities`, `placements` and `prunes` hold only what those events held, earlier `FeedCompacted` events among them. So
 * what a feed keeps is written again once in a retention period, and not at each compaction.
 */
export type FeedCompacted = Event<
  'FeedCompacted',
  {
    feed: number;
    credentials: Credentials | null;
    summary: FeedSummary;
    truncation: Truncation;
    /** The first `FeedFetched` that stays. A replay cannot tell whether it changed the title. */
    firstFetchRevision: number | null;
    /** Each a sequence and its identity row, in base64. */
    identities: [number, string][];
    /** Of spared entries. */
    placements: Placement[];
    prunes: Prune[];
  }
>;

/** Erases the streams of spared entries that have since been pruned, or whose feed is erased. */
export type SparedEntriesErased = Erasure<'SparedEntriesErased', { feed: number; entries: Ranges }>;

export type PruningEvent = PruneProposed | PruneVetoed | EntriesPruned | FeedCompacted;

/** The events that tell a projection to drop entries. */
export type EntriesRemoved = EntriesPruned | FeedCompacted | SparedEntriesErased;
export const REMOVAL_TYPES = ['EntriesPruned', 'FeedCompacted', 'SparedEntriesErased'] as const;

export function isRemoval(event: Event): event is EntriesRemoved {
  return REMOVAL_TYPES.some((type) => type === event.type);
}

/** A compaction repeats all that was pruned, for a consumer so far behind that it met an entry but not its prune. */
export function removedBy({ type, data }: EntriesRemoved): Ranges {
  return type === 'FeedCompacted' ? data.summary.pruned : data.entries;
}

export function stampOf({ id, revision, at, correlationId, causationId }: EventStamp): EventStamp {
  return { id, revision, at, correlationId, causationId };
}

export function pruneOf(event: Recorded<EntriesPruned>): Prune {
  const { entries, discoveredBefore } = event.data;
  return { ...stampOf(event), entries, discoveredBefore, position: event.position };
}
