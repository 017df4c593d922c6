import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { CurrentEnclosures } from '../enclosures/current-enclosures.js';
import { EditsModel } from './edit.projection.js';
import { EntriesModel } from './entry.projection.js';
import type { EntryBody, FeedEdits } from '../feed/feed.contract.js';

/** In the order asked. */
export class GetFeedEdits extends Query<FeedEdits[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetFeedEdits)
export class GetFeedEditsHandler implements IQueryHandler<GetFeedEdits> {
  constructor(private readonly model: EditsModel) {}

  execute({ feeds }: GetFeedEdits): Promise<FeedEdits[]> {
    return this.model.ofFeeds(feeds);
  }
}

/** In the order asked. The caller has checked that its user may see them. */
export class GetEntryBodies extends Query<(EntryBody | undefined)[]> {
  constructor(readonly ids: readonly number[]) {
    super();
  }
}

@QueryHandler(GetEntryBodies)
export class GetEntryBodiesHandler implements IQueryHandler<GetEntryBodies> {
  constructor(
    private readonly model: EntriesModel,
    private readonly enclosures: CurrentEnclosures,
  ) {}

  async execute({ ids }: GetEntryBodies): Promise<(EntryBody | undefined)[]> {
    return this.enclosures.applyTo(await this.model.findMany(ids));
  }
}
