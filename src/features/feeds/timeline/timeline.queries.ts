import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Timeline } from './timeline.js';
import { TimelinesModel } from './timeline.projection.js';

/** In the order asked. An erased feed's is empty. */
export class GetTimelines extends Query<Timeline[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetTimelines)
export class GetTimelinesHandler implements IQueryHandler<GetTimelines> {
  constructor(private readonly model: TimelinesModel) {}

  execute({ feeds }: GetTimelines): Promise<Timeline[]> {
    return this.model.ofFeeds(feeds);
  }
}
