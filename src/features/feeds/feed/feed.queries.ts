import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { FeedView } from './feed.contract.js';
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
