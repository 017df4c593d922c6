import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';

/** The entries of a feed on which any user has a flag that keeps them. */
export class GetKeptEntries extends Query<Ranges> {
  constructor(readonly feed: number) {
    super();
  }
}

@QueryHandler(GetKeptEntries)
export class GetKeptEntriesHandler implements IQueryHandler<GetKeptEntries> {
  constructor(private readonly subscriptions: SubscriptionsModel) {}

  execute({ feed }: GetKeptEntries): Promise<Ranges> {
    return this.subscriptions.keptIn(feed);
  }
}
