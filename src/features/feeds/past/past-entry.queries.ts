import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { type EntryBody, splitEntryId } from '../feed/feed.contract.js';
import type { EntryEvent } from '../feed/feed.events.js';
import { entryEventAt } from '../pruning/pruning.queries.js';
import { evolveEntry } from '../entries/entry.js';
import { GetEntryBodies } from '../entries/entry.queries.js';

const ENTRIES_AT_ONCE = 8;

/** As `GetEntryBodies`, with the text and the processing that each entry had at a time by which it had been discovered. */
export class GetEntryBodiesAt extends Query<(EntryBody | undefined)[]> {
  constructor(
    readonly ids: readonly number[],
    readonly at: Date,
  ) {
    super();
  }
}

@QueryHandler(GetEntryBodiesAt)
export class GetEntryBodiesAtHandler implements IQueryHandler<GetEntryBodiesAt> {
  constructor(
    private readonly queries: QueryBus,
    private readonly store: EventStore,
  ) {}

  async execute({ ids, at }: GetEntryBodiesAt): Promise<(EntryBody | undefined)[]> {
    const bodies = await this.queries.execute(new GetEntryBodies(ids));
    // An entry may be pruned while it is being read.
    return pLimit(ENTRIES_AT_ONCE).map(bodies, async (body) => body && this.bodyAt(body, at).catch(unlessErased));
  }

  private async bodyAt(now: EntryBody, at: Date): Promise<EntryBody | undefined> {
    const read = (revision: number): Promise<Recorded<EntryEvent>> =>
      entryEventAt(this.store, splitEntryId(now._id), revision);
    const { versions, progress, describedAt = [] } = now;
    const changes = [...versions.slice(1), ...progress.map(({ revision }) => revision)].concat(describedAt);
    changes.sort((a, b) => a - b);
    // Times rise with revisions, so a binary search finds how many of the changes had been made.
    let [made, unmade] = [0, changes.length];
    while (made < unmade) {
      const middle = (made + unmade) >>> 1;
      if (Date.parse((await read(changes[middle] as number)).at) <= at.getTime()) made = middle + 1;
      else unmade = middle;
    }
    if (made === changes.length) return now;

    const firstUnmade = changes[made] as number;
    const version = versions.findLast((revision) => revision < firstUnmade) ?? versions[0];
    const others = changes.slice(0, made).filter((revision) => !versions.includes(revision));
    let body: EntryBody | undefined;
    for (const revision of [version as number, ...others]) body = evolveEntry(body, await read(revision), now._id);
    const edits = changes.slice(0, made).filter((revision) => revision !== describedAt).length;
    return body && { ...body, discoveredAt: now.discoveredAt, edits };
  }
}
