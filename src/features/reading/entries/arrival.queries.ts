// Entries in the order in which they reached the user, which is what an app that syncs by time needs.
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { entryId, splitEntryId } from '../../feeds/feed/feed.contract.js';
import { between, countWhile, includes, intersect } from '../../../platform/primitives/ranges.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import type { UserEntry } from './entry-view.js';
import { firstInOrder, type Order } from './entry-order.js';
import { loadEntries } from './load-entries.js';
import { nameOf, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { Flags } from '../reader/flags.js';
import { withFlags } from '../reader/subscription.js';

/**
 * Microseconds, by sequence: when the entry was discovered or, if later, when the user subscribed. Entries that came
 * together are a microsecond apart, so that the times rise.
 */
function arrivalTimes({ subscription, feed: { arrivals } }: SubscribedFeed): number[] {
  // A clock that ran ahead may have dated the subscription after entries that followed it, or in the future.
  const next = countWhile(
    arrivals.positions.length,
    (index) => (arrivals.positions[index] as number) < subscription.addedAt,
  );
  const addedTime = Math.min(subscription.addedTime, arrivals.times[next] ?? Infinity);
  const since = addedTime > Date.now() + CLOCK_SKEW_MS ? 0 : addedTime;
  const times: number[] = [];
  for (const [index, last] of arrivals.seqs.entries()) {
    const together = Math.max(arrivals.times[index] as number, since) * 1000;
    for (let time = Math.max(together, (times.at(-1) ?? 0) + 1); times.length < last; time++) times.push(time);
  }
  return times;
}

/** No entry of the feed arrived after this. */
function arrivedBy({ subscription, feed }: SubscribedFeed): number {
  return Math.max(feed.arrivals.times.at(-1) ?? 0, subscription.addedTime) * 1000 + feed.sortKeys.length;
}

export interface Arrival {
  id: number;
  /** Microseconds. */
  arrivedAt: number;
}

export interface ArrivalFilter {
  /** Null selects the entries that have no source. */
  source?: string | null;
  category?: number;
  flags: Partial<Flags>;
  /** Microseconds, both included. */
  from?: number;
  to?: number;
}

export class ListArrivals extends Query<Arrival[]> {
  constructor(
    readonly user: string,
    readonly filter: ArrivalFilter,
    readonly page: { order: Order; limit: number; after?: Arrival },
  ) {
    super();
  }
}

@QueryHandler(ListArrivals)
export class ListArrivalsHandler implements IQueryHandler<ListArrivals> {
  constructor(private readonly subscribedFeeds: SubscribedFeeds) {}

  async execute({ user, filter, page: { order, limit, after } }: ListArrivals): Promise<Arrival[]> {
    const { source, category, flags, from = 0, to = Infinity } = filter;
    const subscribedFeeds = await this.subscribedFeeds.of(user, {
      source: source ?? undefined,
      category,
      withUnsubscribed: source === null || flags.is_starred,
    });
    const recent = subscribedFeeds.filter(
      (subscribed) => (source !== null || subscribed.subscription.source === null) && arrivedBy(subscribed) >= from,
    );
    const selections = recent.map((subscribed) => {
      const flagged = withFlags(subscribed.subscription, flags);
      const sortKeys = flagged.length > 0 ? arrivalTimes(subscribed) : [];
      const upTo = (time: number): number =>
        countWhile(sortKeys.length, (index) => (sortKeys[index] as number) <= time);
      return { feed: subscribed.feed._id, sortKeys, ranges: intersect(between(upTo(from - 1) + 1, upTo(to)), flagged) };
    });
    const cursor = after && { sortKey: after.arrivedAt, feed: splitEntryId(after.id).feed };
    return firstInOrder(selections, order, cursor, limit).map(({ feed, seq, sortKey }) => ({
      id: entryId(feed, seq),
      arrivedAt: sortKey,
    }));
  }
}

/** For each source that has entries, when its latest one arrived. */
export class GetLatestArrivals extends Query<Map<string | null, number | undefined>> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(GetLatestArrivals)
export class GetLatestArrivalsHandler implements IQueryHandler<GetLatestArrivals> {
  constructor(private readonly subscribedFeeds: SubscribedFeeds) {}

  async execute({ user }: GetLatestArrivals): Promise<Map<string | null, number | undefined>> {
    const subscribedFeeds = await this.subscribedFeeds.of(user);
    return new Map(
      subscribedFeeds.map((subscribed) => [subscribed.subscription.source, arrivalTimes(subscribed).at(-1)]),
    );
  }
}

export interface ArrivedEntry extends UserEntry, Arrival {
  origin: { name: string; url: string; siteUrl: string | null; category: string | null };
  /** Its source asks for the full text. */
  wantsFullText: boolean;
}

/** In the order asked, less those that are not the user's. It stops past `maxBytes`, and is then not `complete`. */
export class GetArrivedEntries extends Query<{ entries: ArrivedEntry[]; complete: boolean }> {
  constructor(
    readonly user: string,
    readonly ids: number[],
    readonly maxBytes?: number,
  ) {
    super();
  }
}

@QueryHandler(GetArrivedEntries)
export class GetArrivedEntriesHandler implements IQueryHandler<GetArrivedEntries> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, ids, maxBytes }: GetArrivedEntries): Promise<{ entries: ArrivedEntry[]; complete: boolean }> {
    const places = ids.map(splitEntryId);
    const feeds = new Set(places.map(({ feed }) => feed));
    const names = await this.categories.namesOf(user);
    const subscribedFeeds = new Map(
      (await this.subscribedFeeds.of(user, { withUnsubscribed: true }))
        .filter(({ feed }) => feeds.has(feed._id))
        .map((subscribed) => [subscribed.feed._id, { ...subscribed, times: arrivalTimes(subscribed) }]),
    );
    const wanted = places.flatMap(({ feed, seq }) => {
      const subscribed = subscribedFeeds.get(feed);
      const arrivedAt = subscribed?.times[seq - 1];
      return arrivedAt && includes(subscribed.subscription.visible, seq) ? [{ subscribed, seq, arrivedAt }] : [];
    });
    const { loaded, taken } = await loadEntries(this.queries, wanted, maxBytes);
    const entries = loaded.map(([{ subscribed, arrivedAt }, entry]) => {
      const { url, siteUrl } = subscribed.feed;
      const { category, processing } = subscribed.subscription;
      const origin = { name: nameOf(subscribed), url, siteUrl, category: names.get(category) ?? null };
      return { ...entry, id: entry.body._id, arrivedAt, origin, wantsFullText: Boolean(processing) };
    });
    return { entries, complete: taken === wanted.length };
  }
}
