import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { FeedView } from './feed.contract.js';
import { feedStream } from './feed.events.js';
import { emptyView, FeedsModel } from './feed.projection.js';
import type { FeedCompacted } from './pruning.events.js';

type Milestone = Parameters<FeedsModel['evolve']>[1];

/** A feed's address, names and health at a time, without its entries. Undefined if it did not exist yet, or is erased. */
export class GetFeedAt extends Query<FeedView | undefined> {
  constructor(
    readonly feed: number,
    readonly at: Date,
  ) {
    super();
  }
}

@QueryHandler(GetFeedAt)
export class GetFeedAtHandler implements IQueryHandler<GetFeedAt> {
  constructor(
    private readonly model: FeedsModel,
    private readonly store: EventStore,
  ) {}

  async execute({ feed, at }: GetFeedAt): Promise<FeedView | undefined> {
    const now = await this.model.find(feed);
    if (!now) return undefined;
    const milestones: Milestone[] = [];
    for (const revision of now.milestones) milestones.push(await this.store.at<Milestone>(feedStream(feed), revision));
    // An event that a wrong clock dated in the future still took place before those that follow it.
    const last = milestones.findLastIndex((event) => Date.parse(event.at) <= at.getTime());
    let then = await this.atTruncation(now);
    for (const event of milestones.slice(0, last + 1))
      then = this.model.evolve(then && { ...then, milestones: [] }, event, feed);
    return then && { ...then, pruned: now.pruned };
  }

  /** The oldest header that the log still has of a compacted feed. It also stands for any earlier time. */
  private async atTruncation({ _id, owner, compaction, latest }: FeedView): Promise<FeedView | undefined> {
    if (compaction === null) return undefined;
    const { data } = await this.store.at<FeedCompacted>(feedStream(_id), compaction);
    return { ...emptyView(_id, latest), owner, ...data.truncation.header };
  }
}
