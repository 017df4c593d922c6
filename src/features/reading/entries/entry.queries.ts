import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { decodeToken, encodeToken, type Page } from '../../../platform/http/fields.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { includes, intersect } from '../../../platform/primitives/ranges.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import { GetEntryBodiesAt } from '../../feeds/past/past-entry.queries.js';
import { noSuchEntry, requireVisible } from '../reader/flag.decisions.js';
import type { EntrySet } from '../reader/reader.events.js';
import { PastFeeds } from '../replay/past-feeds.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { AsOf } from './as-of.js';
import type { Order, SortPosition } from '../ordering/entry-order.js';
import { EntrySelector, type ListFilter } from './entry-selector.js';
import { type Entry, entryOf, type UserEntry, userEntryOf } from './entry-view.js';
import type { EntryFilter, EntryQuery } from './entry.contract.js';
import { loadEntries } from './load-entries.js';
import { FindOriginals } from '../duplicates/duplicate.queries.js';

/** A cursor from an earlier version has no sequence, since a feed's sort keys were unique then. */
const cursorSchema = z.tuple([z.number(), z.int(), z.int().optional()]);

function positionOf(token: string, order: Order): SortPosition {
  const [sortKey, feed, seq = order === 'newest' ? 0 : Infinity] = decodeToken('cursor', cursorSchema, token);
  return { sortKey, feed, seq };
}

export interface EntryPage extends Page<Entry> {
  asOf: string;
}

/** A page of all the user's entries that fit the query, or of those `among`, which `SelectEntries` can give. */
export class ListEntries extends Query<EntryPage> {
  constructor(
    readonly user: string,
    readonly query: EntryQuery & ListFilter,
    readonly among?: EntrySet,
  ) {
    super();
  }
}

@QueryHandler(ListEntries)
export class ListEntriesHandler implements IQueryHandler<ListEntries> {
  constructor(
    private readonly selector: EntrySelector,
    private readonly queries: QueryBus,
    private readonly asOf: AsOf,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly pastFeeds: PastFeeds,
  ) {}

  async execute({ user, query, among }: ListEntries): Promise<EntryPage> {
    const { order, limit, at } = query;
    const cursor = query.cursor ? positionOf(query.cursor, order) : undefined;
    const shownUpTo = at
      ? await this.pastFeeds.position(user, at)
      : (await this.subscribedFeeds.shownUpTo(user)).position;
    const picked = await this.selector.first(user, query, { order, cursor, count: limit + 1 }, among);

    const wanted = picked.slice(0, limit).map(({ selection, seq }) => ({ subscribed: selection.subscribed, seq }));
    const { loaded, taken } = await loadEntries(this.queries, user, wanted, undefined, at);
    const items = loaded.map(([, entry]) => entryOf(entry, query.content));
    const last = picked[taken - 1];
    return {
      items,
      next: last && taken < picked.length ? encodeToken([last.sortKey, last.feed, last.seq]) : null,
      asOf: this.asOf.tokenOf(shownUpTo),
    };
  }
}

/** Every entry of the user's that fits a filter. A feed with none is left out. */
export class SelectEntries extends Query<EntrySet> {
  constructor(
    readonly user: string,
    readonly filter: EntryFilter,
  ) {
    super();
  }
}

@QueryHandler(SelectEntries)
export class SelectEntriesHandler implements IQueryHandler<SelectEntries> {
  constructor(private readonly selector: EntrySelector) {}

  async execute({ user, filter }: SelectEntries): Promise<EntrySet> {
    const entries: EntrySet = {};
    for (const { subscribed, feed, ranges } of await this.selector.select(user, filter)) {
      const stored = intersect(ranges, subscribed.timeline.entries);
      if (stored.length > 0) entries[feed] = stored;
    }
    return entries;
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
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, entry }: GetEntry): Promise<UserEntry> {
    const { feed, seq } = splitEntryId(entry);
    const subscription = requireVisible(await this.subscribedFeeds.subscription(user, feed), seq);
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    if (!body) throw noSuchEntry();
    const [original = null] = await this.queries.execute(new FindOriginals(user, [entry]));
    return userEntryOf(body, subscription, seq, original);
  }
}

/** An entry as it was at a time. Throws `NotFound` unless the user could see it then, and it is still stored. */
export class GetEntryAt extends Query<UserEntry> {
  constructor(
    readonly user: string,
    readonly entry: number,
    readonly at: Date,
  ) {
    super();
  }
}

@QueryHandler(GetEntryAt)
export class GetEntryAtHandler implements IQueryHandler<GetEntryAt> {
  constructor(
    private readonly pastFeeds: PastFeeds,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, entry, at }: GetEntryAt): Promise<UserEntry> {
    const { feed, seq } = splitEntryId(entry);
    const { subscription } = (await this.pastFeeds.one(user, feed, at)) ?? {};
    const hadIt = subscription && includes(subscription.visible, seq);
    const [body] = hadIt ? await this.queries.execute(new GetEntryBodiesAt([entry], at)) : [];
    if (!subscription || !body)
      throw new NotFound('at: you did not have this entry at that time, or it has since been pruned or erased');
    const [original = null] = await this.queries.execute(new FindOriginals(user, [entry], at));
    return userEntryOf(body, subscription, seq, original);
  }
}
