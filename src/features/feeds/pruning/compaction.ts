// Where a feed's stream is truncated, and what must be written again first.
import { includes, rangesOf, subtract, union, valuesOf } from '../../../platform/primitives/ranges.js';
import type { FeedHeader } from '../feed/feed.contract.js';
import { type Feed, feedAggregate, identityOf } from '../feed/feed.js';
import { type FeedCompacted, type FeedSummary, type Placement, type Prune, pruneOf } from '../feed/pruning.events.js';
import { isBefore, type OldEvent } from './old-events.js';

/** A prune stays listed, and its entries stay recognised, for at least this long. */
export const REMEMBER_MS = 180 * 86_400_000;
/** Of the pruned entries whose identities one compaction would write again, only this many of the newest are. */
const MAX_PRUNED_IDENTITIES = 20_000;
/** This many old events about no entry, such as failures and recoveries, are worth a truncation by themselves. */
const MANY_OTHER_EVENTS = 200;

/**
 * The events to truncate: those up to the last one of a pruned entry. Stopping there leaves an old entry in its place
 * while the feed still offers it, unless a later one has gone.
 */
export function eventsToTruncate(state: Feed, old: OldEvent[], before: number): OldEvent[] {
  const lastPruned = old.findLastIndex((event) => 'seq' in event && includes(state.pruned, event.seq));
  const others = old.flatMap((event, index) =>
    index > lastPruned && !('seq' in event) && isBefore(state, event, before) ? index : [],
  );
  return old.slice(0, (others.length >= MANY_OTHER_EVENTS ? (others.at(-1) as number) : lastPruned) + 1);
}

/** The entries whose identity and placement these events hold. */
export function entriesHeldBy(events: OldEvent[]): number[] {
  const seqs = events.flatMap((event) => {
    if ('seq' in event) return event.type === 'EntryProcessed' ? [] : event.seq;
    return event.type === 'FeedCompacted' ? event.data.identities.map(([seq]) => seq) : [];
  });
  return [...valuesOf(rangesOf(seqs))];
}

export interface CompactionPlan {
  /** Not empty. */
  truncated: OldEvent[];
  firstFetchRevision: number | null;
  /** Of the entries that `truncated` holds. */
  placements: Placement[];
  now: number;
}

export function compact(
  state: Feed,
  { truncated, firstFetchRevision, placements, now }: CompactionPlan,
): FeedCompacted {
  const { feed, credentials, pruned, offered, compaction } = state;
  const prunes = prunesIn(truncated);
  const isRemembered = ({ at }: Prune): boolean => Date.parse(at) > now - REMEMBER_MS;
  const earlierPrunes = prunes.filter((prune) => !isRemembered(prune)).reduce(merge, compaction?.earlierPrunes ?? null);

  const held = entriesHeldBy(truncated);
  const surplus = held.filter((seq) => includes(pruned, seq)).slice(0, -MAX_PRUNED_IDENTITIES);
  const unwanted = union(union(compaction?.forgotten ?? [], earlierPrunes?.entries ?? []), rangesOf(surplus));
  // A pruned item that the feed offers again would otherwise come back as new.
  const forgotten = subtract(unwanted, offered);

  const discovery = truncated.findLast(({ type }) => type === 'EntryDiscovered');
  const head = discovery && 'seq' in discovery ? discovery.seq : (compaction?.head ?? 0);
  const firstRevision = (truncated.at(-1)?.revision as number) + 1;
  return {
    type: 'FeedCompacted',
    data: {
      feed,
      credentials,
      summary: summaryOf(state),
      truncation: { firstRevision, head, header: headerAfter(state, truncated), forgotten, earlierPrunes },
      firstFetchRevision,
      identities: held.flatMap((seq) => (includes(forgotten, seq) ? [] : [[seq, identityOf(state, seq)]])),
      placements: placements.filter(({ seq }) => !includes(pruned, seq)),
      prunes: prunes.filter(isRemembered),
    },
  };
}

function prunesIn(events: OldEvent[]): Prune[] {
  return events.flatMap((event) => {
    if (event.type === 'EntriesPruned') return pruneOf(event);
    return event.type === 'FeedCompacted' ? event.data.prunes : [];
  });
}

function merge(merged: Prune | null, prune: Prune): Prune {
  const latest = merged && merged.revision > prune.revision ? merged : prune;
  return { ...latest, entries: union(merged?.entries ?? [], prune.entries) };
}

function headerAfter({ compaction }: Feed, events: OldEvent[]): FeedHeader {
  let state = { ...feedAggregate.initial(), ...compaction?.header };
  for (const event of events)
    if (!('seq' in event) && event.type !== 'FeedCompacted') state = feedAggregate.evolve(state, event);
  const { url, title, siteUrl, details, failure, watch } = state;
  return { url, title, siteUrl, details, failure, ...(watch && { watch }) };
}

function summaryOf(state: Feed): FeedSummary {
  const { url, owner, title, siteUrl, details, failure, health, head, offered, offeredHead, fetchRevision } = state;
  const { move, recentFetches, latestTime, clockCorrection, proposal, pruned, watch, baseline } = state;
  const watching = watch && { watch, baseline };
  const fetches = { health, head, offered, offeredHead, fetchRevision, move, recentFetches, ...watching };
  return { url, owner, title, siteUrl, details, failure, ...fetches, latestTime, clockCorrection, proposal, pruned };
}
