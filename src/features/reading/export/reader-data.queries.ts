import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable } from '../../../platform/event-log/event.js';
import { entryId } from '../../feeds/feed/feed.contract.js';
import { intersect, valuesOf } from '../../../platform/primitives/ranges.js';
import { MAX_SOURCES } from '../reader/subscription.decisions.js';
import { entryOf } from '../entries/entry-view.js';
import { publicReaderData } from '../history/public-data.js';
import { isRuleRunEvent, type ReaderEvent, readerStream } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import { loadEntries } from '../entries/load-entries.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { ListSources } from '../sources/source.queries.js';
import { ListCategories } from '../counts/unread.queries.js';
import { type Flags, mapFlags } from '../reader/flags.js';
import { keptEntries } from '../reader/marks.js';
import { withFlags } from '../reader/subscription.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { ListLabels } from '../labels/label.queries.js';

const ENTRIES_AT_ONCE = 100;

type Reading = Record<
  'categories' | 'sources' | 'labels' | 'flags' | 'entries' | 'history',
  Iterable<object> | AsyncIterable<object>
>;

/** All that a user has as a reader. The long lists are read only as they are consumed. */
export class ExportReading extends Query<Reading> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportReading)
export class ExportReadingHandler implements IQueryHandler<ExportReading> {
  constructor(
    private readonly queries: QueryBus,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly store: EventStore,
  ) {}

  async execute({ user }: ExportReading): Promise<Reading> {
    return {
      categories: await this.queries.execute(new ListCategories(user)),
      sources: (await this.queries.execute(new ListSources(user, {}, { limit: MAX_SOURCES }))).items,
      labels: await this.queries.execute(new ListLabels(user)),
      flags: this.flags(user),
      entries: this.keptEntries(user),
      history: this.history(user),
    };
  }

  private async *flags(user: string): AsyncGenerator<object> {
    for (const { subscription, feed, timeline } of await this.subscribedFeeds.of(user, { withUnsubscribed: true })) {
      const ids = (flags: Partial<Flags>): string[] =>
        Array.from(valuesOf(intersect(timeline.entries, withFlags(subscription, flags))), (seq) =>
          String(entryId(feed._id, seq)),
        );
      yield {
        source: subscription.source,
        url: feed.url,
        ...mapFlags((flag) => ids({ [flag]: true })),
      };
    }
  }

  /** Includes saved pages and imported entries that lost their marks: they stay stored while the user keeps any other. */
  private async *keptEntries(user: string): AsyncGenerator<object> {
    const wanted = (await this.subscribedFeeds.of(user, { withUnsubscribed: true })).flatMap((subscribed) => {
      const { subscription, timeline } = subscribed;
      const seqs = (subscription.saved ?? subscription.imported) ? timeline.entries : keptEntries(subscription);
      return Array.from(valuesOf(seqs), (seq) => ({ subscribed, seq }));
    });
    for (let at = 0; at < wanted.length; at += ENTRIES_AT_ONCE) {
      const { loaded } = await loadEntries(this.queries, user, wanted.slice(at, at + ENTRIES_AT_ONCE), Infinity);
      for (const [, entry] of loaded) yield entryOf(entry);
    }
  }

  private async *history(user: string): AsyncGenerator<object> {
    for await (const event of this.store.read<ReaderEvent>(readerStream(user))) {
      assertReadable(event);
      if (!isRuleRunEvent(event)) yield { type: event.type, at: event.at, data: publicReaderData(event) };
    }
  }
}

export interface UserFeed {
  user: string;
  feed: number;
}

/** Those of `pairs` whose user subscribes to the feed or keeps an entry of it. */
export class SelectUsedFeeds extends Query<UserFeed[]> {
  constructor(readonly pairs: UserFeed[]) {
    super();
  }
}

@QueryHandler(SelectUsedFeeds)
export class SelectUsedFeedsHandler implements IQueryHandler<SelectUsedFeeds> {
  constructor(
    private readonly subscriptions: SubscriptionsModel,
    private readonly readers: Readers,
  ) {}

  async execute({ pairs }: SelectUsedFeeds): Promise<UserFeed[]> {
    const feedsByUser = new Map<string, Set<number>>();
    for (const user of new Set(pairs.map(({ user }) => user))) feedsByUser.set(user, await this.feedsOf(user));
    return pairs.filter(({ user, feed }) => feedsByUser.get(user)?.has(feed));
  }

  /** Erasures depend on the answer, so it comes from the log. Only the read model knows an account that is being erased. */
  private async feedsOf(user: string): Promise<Set<number>> {
    const logged = await this.readers.read(user, ({ subscriptions }) => [...subscriptions.keys()]).catch(unlessErased);
    return new Set(logged ?? (await this.subscriptions.allOf(user)).map(({ feed }) => feed));
  }
}
