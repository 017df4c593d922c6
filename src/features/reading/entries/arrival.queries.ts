// Entries in the order in which they reached the user, which is what an app that syncs by time needs.
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { entryId, splitEntryId } from '../../feeds/feed/feed.contract.js';
import type { Timeline } from '../../feeds/timeline/timeline.contract.js';
import { between, countWhile, includes, intersect, size } from '../../../platform/primitives/ranges.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import { type Start, startOf } from '../subscriptions/starts.js';
import type { UserEntry } from './entry-view.js';
import { firstInOrder, type Order } from '../ordering/entry-order.js';
import { loadEntries } from './load-entries.js';
import { nameOf, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { Flags } from '../reader/flags.js';
import { labelOf, labelSet, labelSetsIn } from '../reader/marks.js';
import { withFlags } from '../reader/subscription.js';
import { Unavailable } from '../../../platform/primitives/problems.js';

/**
 * Gives an entry's arrival in microseconds: when it was discovered or, if later, when the user subscribed or resumed.
 * Entries that came together are a microsecond apart, so that the times rise with the sequences.
 */
function arrivalTimes({ subscription, timeline }: SubscribedFeed): (seq: number) => number {
  // A clock that ran ahead may have dated a start after entries that followed it, or in the future.
  const timeOf = ({ addedAt, addedTime }: Start): number => {
    const next = timeline.arrivalOf(timeline.lastAtPosition(addedAt) + 1) ?? Infinity;
    const added = Math.min(addedTime * 1000, next);
    return added > (Date.now() + CLOCK_SKEW_MS) * 1000 ? 0 : added;
  };
  const latest = timeOf(subscription);
  return (seq) => {
    const start = startOf(subscription, seq);
    return Math.max(timeline.arrivalOf(seq) ?? Infinity, (start === subscription ? latest : timeOf(start)) + seq - 1);
  };
}

/** No entry of the feed arrived after this. */
function arrivedBy({ subscription, feed, timeline }: SubscribedFeed): number {
  return Math.max(timeline.arrivalOf(lastEntry(timeline)) ?? 0, subscription.addedTime * 1000 + feed.head);
}

function lastEntry(timeline: Timeline): number {
  return timeline.lastAtPosition(Infinity);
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
  /** For each of these, an entry must have the label, or else be in the category. */
  labels?: { label: string; orCategory?: number }[];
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
    const { source, category, labels = [], flags, from = 0, to = Infinity } = filter;
    // An app that asks for what is new since its last sync would never ask for the held entries again.
    if (from > 0 && (await this.subscribedFeeds.shownUpTo(user)).lags)
      throw new Unavailable('Your rules are still working through new entries.');
    const subscribedFeeds = await this.subscribedFeeds.of(user, {
      source: source ?? undefined,
      category,
      withUnsubscribed: source === null || flags.is_starred || labels.length > 0,
    });
    const recent = subscribedFeeds.filter(
      (subscribed) => (source !== null || subscribed.subscription.source === null) && arrivedBy(subscribed) >= from,
    );
    const selections = recent.map((subscribed) => {
      const { subscription, feed, timeline } = subscribed;
      const [keyOf, last] = [arrivalTimes(subscribed), lastEntry(timeline)];
      const upTo = (time: number): number => countWhile(last, (index) => keyOf(index + 1) <= time);
      const inTime = between(from > 0 ? upTo(from - 1) + 1 : 1, to < Infinity ? upTo(to) : last);
      let ranges = withFlags(subscription, flags, intersect(timeline.entries, inTime));
      for (const { label, orCategory } of labels)
        if (subscription.category !== orCategory) ranges = intersect(ranges, subscription.sets[labelSet(label)] ?? []);
      // In order of arrival, a whole feed is one run.
      const all = { from: 1, to: last };
      const groups = [{ ...all, lowest: -Infinity, highest: Infinity, runs: [{ ...all, keyOf }] }];
      return { feed: feed._id, ranges, groups };
    });
    const cursor = after && { sortKey: after.arrivedAt, ...splitEntryId(after.id) };
    return firstInOrder(selections, { order, cursor, count: limit }).map(({ feed, seq, sortKey }) => ({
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
    const latest = new Map<string | null, number | undefined>();
    for (const subscribed of await this.subscribedFeeds.of(user)) {
      const { source, stopped } = subscribed.subscription;
      const last = Math.min(lastEntry(subscribed.timeline), stopped?.head ?? Infinity);
      if (last > 0) latest.set(source, Math.max(latest.get(source) ?? 0, arrivalTimes(subscribed)(last)));
    }
    return latest;
  }
}

/** The entries of one feed that have one label. */
export interface LabelledArrivals {
  label: string;
  /** The category of their source. */
  category: number | null;
  unread: number;
  /** When the latest of them arrived, in microseconds. */
  newest: number;
}

export class CountLabelledArrivals extends Query<LabelledArrivals[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(CountLabelledArrivals)
export class CountLabelledArrivalsHandler implements IQueryHandler<CountLabelledArrivals> {
  constructor(private readonly subscribedFeeds: SubscribedFeeds) {}

  async execute({ user }: CountLabelledArrivals): Promise<LabelledArrivals[]> {
    return (await this.subscribedFeeds.all(user)).flatMap((subscribed) => {
      const { sets, category } = subscribed.subscription;
      return labelSetsIn(sets).map((set) => {
        const entries = intersect(sets[set] ?? [], subscribed.timeline.entries);
        const last = entries.at(-1)?.[1];
        const newest = last === undefined ? 0 : arrivalTimes(subscribed)(last);
        return { label: labelOf(set), category, unread: size(intersect(entries, sets.unread)), newest };
      });
    });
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
        .map((subscribed) => [subscribed.feed._id, { ...subscribed, arrivalOf: arrivalTimes(subscribed) }]),
    );
    const wanted = places.flatMap(({ feed, seq }) => {
      const subscribed = subscribedFeeds.get(feed);
      if (!subscribed?.timeline.entry(seq) || !includes(subscribed.subscription.visible, seq)) return [];
      return [{ subscribed, seq, arrivedAt: subscribed.arrivalOf(seq) }];
    });
    const { loaded, taken } = await loadEntries(this.queries, user, wanted, maxBytes);
    const entries = loaded.map(([{ subscribed, arrivedAt }, entry]) => {
      const { url, siteUrl } = subscribed.feed;
      const { category, processing } = subscribed.subscription;
      const origin = { name: nameOf(subscribed), url, siteUrl, category: names.get(category) ?? null };
      return { ...entry, id: entry.body._id, arrivedAt, origin, wantsFullText: Boolean(processing) };
    });
    return { entries, complete: taken === wanted.length };
  }
}
