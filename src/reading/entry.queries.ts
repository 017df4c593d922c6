import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { entryId, splitEntryId } from '../feeds/feed.contract.js';
import { GetEntryBodies } from '../feeds/feed.queries.js';
import { decodeToken, encodeToken, type Page } from '../http/fields.js';
import { intersect } from '../kernel/ranges.js';
import { SearchFeeds } from '../search/search.queries.js';
import { AsOf } from './as-of.js';
import type { UserEntry } from './entry-json.js';
import { firstInOrder, type Place } from './entry-order.js';
import { noSuchEntry, showing } from './marking.js';
import type { EntryQuery } from './reading.contract.js';
import { Shelves } from './shelves.js';
import { flagsOf, withFlags } from './subscription.js';
import { SubscriptionsModel } from './subscription.projection.js';

/** A page ends early once its entries pass this, so that a thousand huge ones cannot exhaust memory. */
const PAGE_BYTES = 32 * 1024 * 1024;
const LOAD_AT_ONCE = 100;

const cursorSchema = z.tuple([z.number(), z.int()]).transform(([sortKey, feed]): Place => ({ sortKey, feed }));

export interface EntryPage extends Page<UserEntry> {
  asOf: string;
}

export class ListEntries extends Query<EntryPage> {
  constructor(
    readonly user: string,
    readonly query: EntryQuery,
  ) {
    super();
  }
}

@QueryHandler(ListEntries)
export class ListEntriesHandler implements IQueryHandler<ListEntries> {
  constructor(
    private readonly shelves: Shelves,
    private readonly queries: QueryBus,
    private readonly asOf: AsOf,
  ) {}

  async execute({ user, query }: ListEntries): Promise<EntryPage> {
    const { source, category, order, limit } = query;
    const cursor = query.cursor ? decodeToken('cursor', cursorSchema, query.cursor) : undefined;
    const asOf = this.asOf.now();
    const shelves = await this.shelves.of(user, {
      source,
      category,
      withLeft: query.is_starred || query.is_bookmarked,
    });
    const q = query.q?.trim();
    const found = q
      ? await this.queries.execute(
          new SearchFeeds(
            q,
            shelves.map(({ feed }) => feed),
          ),
        )
      : undefined;
    const lanes = (found ? shelves.filter(({ feed }) => found.has(feed._id)) : shelves).map(
      ({ subscription, feed }) => {
        const flagged = withFlags(subscription, query);
        const matches = found?.get(feed._id);
        return {
          subscription,
          feed: feed._id,
          ranges: matches ? intersect(matches, flagged) : flagged,
          sortKeys: feed.sortKeys,
        };
      },
    );
    const picked = firstInOrder(lanes, order, cursor, limit + 1);

    const items: UserEntry[] = [];
    let [taken, bytes] = [0, 0];
    while (taken < Math.min(limit, picked.length) && bytes < PAGE_BYTES) {
      const part = picked.slice(taken, Math.min(limit, taken + LOAD_AT_ONCE));
      const bodies = await this.queries.execute(new GetEntryBodies(part.map(({ feed, seq }) => entryId(feed, seq))));
      for (const [index, { lane, seq }] of part.entries()) {
        const body = bodies[index];
        if (body) items.push({ body, source: lane.subscription.source, flags: flagsOf(lane.subscription, seq) });
        bytes += body?.json.length ?? 0;
      }
      taken += part.length;
    }
    const last = picked[taken - 1];
    return { items, next: last && taken < picked.length ? encodeToken([last.sortKey, last.feed]) : null, asOf };
  }
}

/** Throws `NotFound` unless the user can see the entry. */
export class GetEntry extends Query<UserEntry> {
  constructor(
    readonly user: string,
    readonly entry: number,
  ) {
    super();
  }
}

@QueryHandler(GetEntry)
export class GetEntryHandler implements IQueryHandler<GetEntry> {
  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, entry }: GetEntry): Promise<UserEntry> {
    const { feed, seq } = splitEntryId(entry);
    const subscription = showing(await this.subscriptions.one(user, feed), seq);
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    if (!body) throw noSuchEntry();
    return { body, source: subscription.source, flags: flagsOf(subscription, seq) };
  }
}
