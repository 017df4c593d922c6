import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { decodeToken, encodeToken, type Page } from '../../../platform/http/fields.js';
import { SearchFeeds } from '../../search/search.queries.js';
import { AsOf } from './as-of.js';
import { type Entry, entryOf, type UserEntry } from './entry-view.js';
import { firstInOrder, type Order, type SortPosition } from './entry-order.js';
import { noSuchEntry, requireVisible } from '../reader/flag.decisions.js';
import { KEEPING_FLAGS } from '../reader/flags.js';
import { loadEntries } from './load-entries.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { flagsOf, withFlags } from '../reader/subscription.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import type { EntryQuery } from './entry.contract.js';

/** A cursor from an earlier version has no sequence, since a feed's sort keys were unique then. */
const cursorSchema = z.tuple([z.number(), z.int(), z.int().optional()]);

function positionOf(token: string, order: Order): SortPosition {
  const [sortKey, feed, seq = order === 'newest' ? 0 : Infinity] = decodeToken('cursor', cursorSchema, token);
  return { sortKey, feed, seq };
}

export interface EntryPage extends Page<Entry> {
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
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly queries: QueryBus,
    private readonly asOf: AsOf,
  ) {}

  async execute({ user, query }: ListEntries): Promise<EntryPage> {
    const { source, category, order, limit } = query;
    const cursor = query.cursor ? positionOf(query.cursor, order) : undefined;
    const q = query.q?.trim();
    const asOf = this.asOf.now();
    const subscribedFeeds = await this.subscribedFeeds.of(user, {
      source,
      category,
      withUnsubscribed: Boolean(q) || KEEPING_FLAGS.some((flag) => query[flag]),
    });
    const found = q
      ? await this.queries.execute(
          new SearchFeeds(
            q,
            subscribedFeeds.map(({ feed }) => feed),
          ),
        )
      : undefined;
    const selections = [];
    for (const { subscription, feed, timeline } of subscribedFeeds) {
      const matches = found?.get(feed._id);
      if (found && !matches) continue;
      const ranges = withFlags(subscription, query, matches);
      if (ranges.length === 0) continue;
      // A saved page stays where it was saved, whatever date its scrape finds.
      const groups = subscription.saved ? timeline.byDiscovery : timeline.byDate;
      selections.push({ subscription, feed: feed._id, ranges, groups });
    }
    const picked = firstInOrder(selections, order, cursor, limit + 1);

    const wanted = picked.slice(0, limit).map(({ selection, seq }) => ({ subscribed: selection, seq }));
    const { loaded, taken } = await loadEntries(this.queries, wanted);
    const items = loaded.map(([, entry]) => entryOf(entry, query.content));
    const last = picked[taken - 1];
    return {
      items,
      next: last && taken < picked.length ? encodeToken([last.sortKey, last.feed, last.seq]) : null,
      asOf,
    };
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
    const subscription = requireVisible(await this.subscriptions.one(user, feed), seq);
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    if (!body) throw noSuchEntry();
    return { body, source: subscription.source, flags: flagsOf(subscription, seq) };
  }
}
