import { sourceOf } from '../subscriptions/source-view.js';
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import type { Page, PageQuery } from '../../../platform/http/fields.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import { CountUnread } from '../counts/unread.queries.js';
import { ownName } from '../subscriptions/subscription.projection.js';
import { isCurrent } from '../reader/subscription.js';
import { pageByName } from './name-paging.js';
import type { Category, Source } from '../subscriptions/subscription.contract.js';
import { nameOf, type Scope, SubscribedFeeds, unreadIn } from '../subscriptions/subscribed-feeds.js';
import { writeOpml } from '../../feeds/opml/opml.contract.js';
import { GetIconPaths } from '../../feeds/icons/icon.queries.js';
import { GetPollTimes } from '../../feeds/polling/poll.queries.js';

/** By name. With `scope.source`, just that one, or `NotFound`. */
export class ListSources extends Query<Page<Source>> {
  constructor(
    readonly user: string,
    readonly scope: Scope,
    readonly page: PageQuery,
    /** Each of these may cost a query to MongoDB. */
    readonly extras: { polls?: boolean; icons?: boolean } = { polls: true, icons: true },
  ) {
    super();
  }
}

@QueryHandler(ListSources)
export class ListSourcesHandler implements IQueryHandler<ListSources> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly queries: QueryBus,
    private readonly tail: LogTail,
  ) {}

  async execute({ user, scope, page, extras }: ListSources): Promise<Page<Source>> {
    const { items, next } = await pageByName(
      this.tail,
      page,
      () => this.subscribedFeeds.current(user, scope),
      ({ subscription, feed }) => ({
        id: feed._id,
        names: [
          [ownName(subscription), subscription.formerNames],
          [feed.title ?? feed.url, feed.formerNames],
        ],
      }),
    );
    const feeds = items.map(({ feed }) => feed);
    const [times, icons] = await Promise.all([
      extras.polls
        ? this.queries.execute(
            new GetPollTimes(
              new Map(items.map(({ subscription }) => [subscription.feed, subscription.pollMinutes])),
              user,
            ),
          )
        : null,
      extras.icons ? this.queries.execute(new GetIconPaths(feeds)) : null,
    ]);
    const sources = new Map(
      items.map((each) => [
        each.subscription.source,
        sourceOf(each, times?.get(each.feed._id), icons?.get(each.feed._id)),
      ]),
    );
    for (const subscribed of await this.subscribedFeeds.of(user, scope)) {
      const source = !isCurrent(subscribed.subscription) && sources.get(subscribed.subscription.source);
      if (source) source.unread += unreadIn(subscribed);
    }
    return { items: [...sources.values()], next };
  }
}

export class ListCategoriesByName extends Query<Page<Category>> {
  constructor(
    readonly user: string,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(ListCategoriesByName)
export class ListCategoriesByNameHandler implements IQueryHandler<ListCategoriesByName> {
  constructor(
    private readonly categories: CategoriesModel,
    private readonly queries: QueryBus,
    private readonly tail: LogTail,
  ) {}

  async execute({ user, page }: ListCategoriesByName): Promise<Page<Category>> {
    const { items, next } = await pageByName(
      this.tail,
      page,
      () => this.categories.allOf(user),
      ({ category, name, formerNames }) => ({ id: category, names: [[name, formerNames]] }),
    );
    const { categories: unread } = await this.queries.execute(new CountUnread(user));
    return { items: items.map(({ category: id, name }) => ({ id, name, unread: unread[id] ?? 0 })), next };
  }
}

export class ExportOpml extends Query<string> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportOpml)
export class ExportOpmlHandler implements IQueryHandler<ExportOpml> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly categories: CategoriesModel,
  ) {}

  async execute({ user }: ExportOpml): Promise<string> {
    const names = await this.categories.namesOf(user);
    const feeds = (await this.subscribedFeeds.current(user)).map((subscribed) => {
      const { url, siteUrl, watch } = subscribed.feed;
      const { name, category, processing: stages } = subscribed.subscription;
      return {
        url,
        siteUrl,
        watch,
        name: nameOf(subscribed),
        followsTitle: name === null,
        category: names.get(category) ?? null,
        stages,
      };
    });
    feeds.sort((a, b) => a.name.localeCompare(b.name, 'en') || a.url.localeCompare(b.url, 'en'));
    return writeOpml({ feeds, categories: [...names.values()].sort() });
  }
}
