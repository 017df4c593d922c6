import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Invalid } from '../../../platform/primitives/problems.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { EditsModel } from '../entries/edit.projection.js';
import { EntriesModel } from '../entries/entry.projection.js';
import type { EntryBody, FailingPoll, FeedEdits, FeedView, PollTimes } from './feed.contract.js';
import { FeedsModel } from './feed.projection.js';
import type { readOpml } from '../opml/read-opml.js';
import { PollRows } from '../polling/poll-rows.js';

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

/** In the order asked, each undefined if the feed has no edited entry. */
export class GetFeedEdits extends Query<(FeedEdits | undefined)[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetFeedEdits)
export class GetFeedEditsHandler implements IQueryHandler<GetFeedEdits> {
  constructor(private readonly model: EditsModel) {}

  execute({ feeds }: GetFeedEdits): Promise<(FeedEdits | undefined)[]> {
    return this.model.findMany(feeds);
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
  constructor(private readonly model: EntriesModel) {}

  execute({ ids }: GetEntryBodies): Promise<(EntryBody | undefined)[]> {
    return this.model.findMany(ids);
  }
}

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

export type Opml = Exclude<ReturnType<typeof readOpml>, { unreadable: string }>;

const READ_OPML = { file: new URL('../opml/read-opml.js', import.meta.url), name: 'readOpml', seconds: 20 };

/** Throws `Invalid` with the cause. */
export class ReadOpml extends Query<Opml> {
  constructor(readonly file: Uint8Array) {
    super();
  }
}

@QueryHandler(ReadOpml)
export class ReadOpmlHandler implements IQueryHandler<ReadOpml> {
  constructor(private readonly workers: WorkerPool) {}

  async execute({ file }: ReadOpml): Promise<Opml> {
    const opml = await this.workers.run<typeof readOpml>(READ_OPML, file).catch((error: unknown) => {
      if (error instanceof TaskTooCostly) return { unreadable: error.message };
      throw error;
    });
    if ('unreadable' in opml) throw new Invalid(`body: ${opml.unreadable}`);
    return opml;
  }
}
