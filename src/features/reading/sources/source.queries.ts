import { sourceOf } from '../subscriptions/source-view.js';
import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { type Page, type PageQuery, paginate } from '../../../platform/http/fields.js';
import { CategoriesModel } from '../subscriptions/category.projection.js';
import type { Source } from '../subscriptions/subscription.contract.js';
import { nameOf, type Scope, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { writeOpml } from '../../feeds/opml/opml.contract.js';
import { GetPollTimes } from '../../feeds/polling/poll.queries.js';

/** By name. With `scope.source`, just that one, or `NotFound`. */
export class ListSources extends Query<Page<Source>> {
  constructor(
    readonly user: string,
    readonly scope: Scope,
    readonly page: PageQuery,
    /** False leaves out the poll times, and so saves the only query to MongoDB. */
    readonly withPolls = true,
  ) {
    super();
  }
}

@QueryHandler(ListSources)
export class ListSourcesHandler implements IQueryHandler<ListSources> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, scope, page, withPolls }: ListSources): Promise<Page<Source>> {
    const { items, next } = paginate(
      await this.subscribedFeeds.of(user, scope),
      (subscribed) => byName(nameOf(subscribed), subscribed.feed._id),
      page,
    );
    const times = withPolls ? await this.queries.execute(new GetPollTimes(items.map(({ feed }) => feed._id))) : null;
    return { items: items.map((subscribed) => sourceOf(subscribed, times?.get(subscribed.feed._id))), next };
  }
}

/** A sort key that is short enough to be a cursor. */
export function byName(name: string, id: number): string {
  return `${name.slice(0, 80).toLowerCase()}\0${id}`;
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
    const feeds = (await this.subscribedFeeds.of(user)).map((subscribed) => {
      const { url, siteUrl } = subscribed.feed;
      const { name, category, processing: stages } = subscribed.subscription;
      return {
        url,
        siteUrl,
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
