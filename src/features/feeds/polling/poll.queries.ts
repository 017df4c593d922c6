import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { FailingPoll, PollTimes } from '../feed/feed.contract.js';
import { PollRows } from './poll-rows.js';

export class GetPollTimes extends Query<Map<number, PollTimes>> {
  constructor(readonly feeds: number[]) {
    super();
  }
}

@QueryHandler(GetPollTimes)
export class GetPollTimesHandler implements IQueryHandler<GetPollTimes> {
  constructor(private readonly rows: PollRows) {}

  execute({ feeds }: GetPollTimes): Promise<Map<number, PollTimes>> {
    return this.rows.times(feeds);
  }
}

/** For the operator: up to `limit` feeds after number `after` whose latest poll failed. */
export class ListFailingPolls extends Query<FailingPoll[]> {
  constructor(
    readonly after: number,
    readonly limit: number,
  ) {
    super();
  }
}

@QueryHandler(ListFailingPolls)
export class ListFailingPollsHandler implements IQueryHandler<ListFailingPolls> {
  constructor(private readonly rows: PollRows) {}

  execute({ after, limit }: ListFailingPolls): Promise<FailingPoll[]> {
    return this.rows.failing(after, limit);
  }
}
