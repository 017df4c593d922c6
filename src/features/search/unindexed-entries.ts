import type { QueryBus } from '@nestjs/cqrs';
import type { Position } from '../../platform/event-log/event-log.js';
import { between, intersect, type Ranges, size, union, valuesOf } from '../../platform/primitives/ranges.js';
import { TooMuchAtOnce } from '../../platform/projections/read-models/find-within.js';
import { GetEntryBodies, GetFeedEdits } from '../feeds/entries/entry.queries.js';
import { type FeedView, SEQUENCES } from '../feeds/feed/feed.contract.js';
import { GetTimelines } from '../feeds/timeline/timeline.queries.js';
import { wordsOf } from './language/fields.js';
import type { EntryToMatch } from './language/match-entries.js';
import { entryIds } from '../feeds/entries/entry-ids.contract.js';

/** Each search indexes these entries again. A user with more waits for the index, whose backlog is then partly their own. */
const MAX_ENTRIES = 2000;
const MAX_BYTES = 8 * 1024 * 1024;
const LOADED_AT_ONCE = 50;

/** The entries of `feeds` that arrived or changed after a position, by rising id. Undefined if they are too many. */
export async function entriesChangedAfter(
  queries: QueryBus,
  feeds: FeedView[],
  position: Position,
): Promise<EntryToMatch[] | undefined> {
  // Until a replay of a truncated stream reaches the compaction, it may lack entries that arrived long before.
  if (feeds.some(({ compaction, changedAt }) => compaction !== null && changedAt > position)) return undefined;
  const changed = await idsChangedAfter(queries, feeds, position);
  if (size(changed) > MAX_ENTRIES) return undefined;
  const [ids, entries] = [[...valuesOf(changed)], [] as EntryToMatch[]];
  for (let bytes = 0; ids.length > 0;) {
    const bodies = await queries.execute(new GetEntryBodies(ids.splice(0, LOADED_AT_ONCE))).catch((error: unknown) => {
      if (!(error instanceof TooMuchAtOnce)) throw error;
    });
    if (!bodies) return undefined;
    for (const body of bodies.filter((each) => each !== undefined)) {
      if ((bytes += body.bytes) > MAX_BYTES) return undefined;
      const html = [JSON.parse(body.contentJson.toString()) as string].concat(body.processing?.fullText ?? []);
      // Only the words are looked for among these entries. Dates come from the timelines.
      entries.push({ id: body._id, sortKey: 0, ...wordsOf(body, html) });
    }
  }
  return entries;
}

async function idsChangedAfter(queries: QueryBus, feeds: FeedView[], position: Position): Promise<Ranges> {
  const ascending = feeds.map(({ _id }) => _id).sort((a, b) => a - b);
  const [timelines, edits] = await Promise.all([
    queries.execute(new GetTimelines(ascending)),
    queries.execute(new GetFeedEdits(ascending)),
  ]);
  return timelines.flatMap((timeline, index) => {
    const arrived = between(timeline.lastAtPosition(position) + 1, SEQUENCES - 1);
    const edited = edits[index]?.editedBetween(position, Infinity) ?? [];
    return entryIds(ascending[index] as number, intersect(timeline.entries, union(arrived, edited)));
  });
}
