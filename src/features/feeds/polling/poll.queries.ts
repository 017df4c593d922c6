import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import type { FailingPoll, PollTimes } from '../feed/feed.contract.js';
import { PollRows } from './schedule/poll-rows.js';
import { SelectUsersWithRoom } from '../../accounts/account/storage.queries.js';
import { HOW_TO_MAKE_ROOM } from '../../accounts/account/storage.contract.js';
import { Unavailable } from '../../../platform/primitives/problems.js';

const PAUSED = `Polling is paused, because the account has reached its storage quota. ${HOW_TO_MAKE_ROOM}`;

/** For some feeds that `user` subscribes to. */
export class GetPollTimes extends Query<Map<number, PollTimes>> {
  constructor(
    /** The user's `pollMinutes`, by feed. */
    readonly intervals: Map<number, number | null | undefined>,
    readonly user: string,
  ) {
    super();
  }
}

@QueryHandler(GetPollTimes)
export class GetPollTimesHandler implements IQueryHandler<GetPollTimes> {
  constructor(
    private readonly rows: PollRows,
    private readonly queries: QueryBus,
  ) {}

  async execute({ intervals, user }: GetPollTimes): Promise<Map<number, PollTimes>> {
    const times = await this.rows.times(intervals);
    const paused = await this.pausedAmong([...intervals.keys()], user).catch((error: unknown) => {
      // Reading must not depend on the quotas' read models.
      if (error instanceof Unavailable) return [];
      throw error;
    });
    for (const feed of paused)
      times.set(feed, { lastFetchedAt: null, error: null, ...times.get(feed), nextFetchAt: null, paused: PAUSED });
    return times;
  }

  private async pausedAmong(feeds: number[], user: string): Promise<number[]> {
    if (await this.anyHasRoom([user])) return [];
    const paused = [];
    for (const { _id, watchers } of await this.rows.subscribers(feeds))
      if (!(await this.anyHasRoom(watchers.filter((each) => each !== user)))) paused.push(_id);
    return paused;
  }

  /** Stops at the first who has, since each check may measure an account. */
  private async anyHasRoom(users: string[]): Promise<boolean> {
    for (const user of users) if ((await this.queries.execute(new SelectUsersWithRoom([user]))).length > 0) return true;
    return false;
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

export class CountFailingPolls extends Query<number> {}

@QueryHandler(CountFailingPolls)
export class CountFailingPollsHandler implements IQueryHandler<CountFailingPolls> {
  constructor(private readonly rows: PollRows) {}

  execute(): Promise<number> {
    return this.rows.countFailing();
  }
}

/** The users who want a feed polled. */
export class GetSubscribers extends Query<string[]> {
  constructor(readonly feed: number) {
    super();
  }
}

@QueryHandler(GetSubscribers)
export class GetSubscribersHandler implements IQueryHandler<GetSubscribers> {
  constructor(private readonly rows: PollRows) {}

  async execute({ feed }: GetSubscribers): Promise<string[]> {
    return (await this.rows.subscribers([feed]))[0]?.watchers ?? [];
  }
}
