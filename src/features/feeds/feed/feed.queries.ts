import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { FeedView } from './feed.contract.js';
import { feedStream } from './feed.events.js';
import { feedAggregate } from './feed.js';
import { FeedsModel } from './feed.projection.js';

/** In the order asked, each undefined if it is erased. */
export class GetFeeds extends Query<(FeedView | undefined)[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetFeeds)
export class GetFeedsHandler implements IQueryHandler<GetFeeds> {
  constructor(private readonly model: FeedsModel) {}

  execute({ feeds }: GetFeeds): Promise<(FeedView | undefined)[]> {
    return this.model.findMany(feeds);
  }
}

/** From the log, so it waits for no projection. Null for a shared feed, and undefined for an erased one. */
export class GetFeedOwner extends Query<string | null | undefined> {
  constructor(readonly feed: number) {
    super();
  }
}

@QueryHandler(GetFeedOwner)
export class GetFeedOwnerHandler implements IQueryHandler<GetFeedOwner> {
  constructor(private readonly aggregates: Aggregates) {}

  execute({ feed }: GetFeedOwner): Promise<string | null | undefined> {
    return this.aggregates.read(feedAggregate, feedStream(feed), ({ owner }) => owner).catch(unlessErased);
  }
}
