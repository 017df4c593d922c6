import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { includes, rangesOf } from '../../../platform/primitives/ranges.js';
import { seqsByFeed } from '../../feeds/entries/entry-ids.contract.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { NO_KEY, type Timeline, type TimelineEntry } from '../../feeds/timeline/timeline.contract.js';
import { GetTimelines } from '../../feeds/timeline/timeline.queries.js';
import type { EntrySet } from '../reader/reader.events.js';
import { PastReaders } from '../replay/past-readers.js';
import { startOf } from '../subscriptions/starts.js';
import { type SubscriptionDoc, SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { originalOf, SameKey, type Story } from './originals.js';
import { StoryIndex } from './story-index.js';

type Subscriptions = ReadonlyMap<number, SubscriptionDoc>;

const feedOf = (id: number): number => splitEntryId(id).feed;

/** For each entry, in the order asked: the earlier one of another of the user's sources that it repeats, or null. */
export class FindOriginals extends Query<(number | null)[]> {
  constructor(
    readonly user: string,
    readonly ids: readonly number[],
    /** Goes by the sources that the user had at this time. */
    readonly at?: Date,
  ) {
    super();
  }
}

@QueryHandler(FindOriginals)
export class FindOriginalsHandler implements IQueryHandler<FindOriginals> {
  constructor(
    private readonly index: StoryIndex,
    private readonly subscriptions: SubscriptionsModel,
    private readonly pastReaders: PastReaders,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, ids, at }: FindOriginals): Promise<(number | null)[]> {
    const subscriptions = at
      ? (await this.pastReaders.at(user, at)).subscriptions
      : await this.subscriptions.byFeed(user);
    if (subscriptions.size < 2) return ids.map(() => null);
    const table = await (at ? this.index.tableWith([...subscriptions.keys()]) : this.index.tableFor(user));
    const entries = await this.entriesOf(ids);

    // Nearly every key is in one feed only, and needs no closer look.
    const [shared, seen] = [new Map<number, number[]>(), new Set<number>()];
    const lookUp = (key: number): void => {
      if (key === NO_KEY || seen.has(key)) return;
      const candidates = table.candidates(key);
      if (candidates.length < 2) return;
      seen.add(key);
      const own = [...new Set(candidates)].filter((id) => subscriptions.has(feedOf(id)));
      if (new Set(own.map(feedOf)).size > 1) shared.set(key, own);
    };
    for (const entry of entries) if (entry) [entry.linkKey, entry.titleKey].forEach(lookUp);
    if (shared.size === 0) return ids.map(() => null);

    const others = await this.storiesOf(await this.withoutChanges([...shared.values()].flat()), subscriptions);
    const groups = new Map<number, SameKey>();
    for (const [key, candidates] of shared) {
      const found = candidates.flatMap((id) => others.get(id) ?? []);
      groups.set(key, new SameKey(found.filter(({ linkKey, titleKey }) => linkKey === key || titleKey === key)));
    }
    return ids.map((id) => {
      const story = others.get(id);
      return story ? originalOf(story, groups.get(story.linkKey), groups.get(story.titleKey)) : null;
    });
  }

  /** A change of a watched page has the page's link, but tells another story than the page does. */
  private async withoutChanges(ids: number[]): Promise<number[]> {
    const feeds = await this.queries.execute(new GetFeeds([...new Set(ids.map(feedOf))]));
    const watched = new Set(feeds.flatMap((feed) => (feed?.watch?.kind === 'page' ? feed._id : [])));
    return ids.filter((id) => !watched.has(feedOf(id)));
  }

  /** By id, those that the user has through a source. */
  private async storiesOf(ids: readonly number[], subscriptions: Subscriptions): Promise<Map<number, Story>> {
    const entries = await this.entriesOf(ids);
    const stories = new Map<number, Story>();
    for (const [index, id] of ids.entries()) {
      const { feed, seq } = splitEntryId(id);
      const [subscription, entry] = [subscriptions.get(feed), entries[index]];
      if (!entry || !subscription?.source || !includes(subscription.visible, seq)) continue;
      const { sortKey, linkKey, titleKey, position } = entry;
      const arrivedAt = Math.max(position, startOf(subscription, seq).addedAt);
      stories.set(id, { id, source: subscription.source, arrivedAt, sortKey, linkKey, titleKey });
    }
    return stories;
  }

  /** In the order asked. */
  private async entriesOf(ids: readonly number[]): Promise<(TimelineEntry | undefined)[]> {
    const feeds = [...new Set(ids.map(feedOf))];
    const loaded = await this.queries.execute(new GetTimelines(feeds));
    const timelines = new Map<number, Timeline | undefined>(feeds.map((feed, at) => [feed, loaded[at]]));
    return ids.map(splitEntryId).map(({ feed, seq }) => timelines.get(feed)?.entry(seq));
  }
}

/** Entries of other feeds that may share a link or a title with an entry of `feeds`. Not all need be the user's. */
export class FindPossibleCopies extends Query<EntrySet> {
  constructor(
    readonly user: string,
    readonly feeds: readonly number[],
  ) {
    super();
  }
}

@QueryHandler(FindPossibleCopies)
export class FindPossibleCopiesHandler implements IQueryHandler<FindPossibleCopies> {
  constructor(
    private readonly index: StoryIndex,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, feeds }: FindPossibleCopies): Promise<EntrySet> {
    if (feeds.length === 0) return {};
    const [table, ids] = [await this.index.tableFor(user), [] as number[]];
    for (const [at, timeline] of (await this.queries.execute(new GetTimelines(feeds))).entries()) {
      const keys = new Set<number>();
      timeline.forEachKey((key) => keys.add(key));
      for (const key of keys) ids.push(...table.candidates(key).filter((id) => feedOf(id) !== feeds[at]));
    }
    return Object.fromEntries(seqsByFeed(rangesOf(ids)));
  }
}
