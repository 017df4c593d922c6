import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { type FeedView, MAX_MILESTONES } from './feed.contract.js';
import { type FeedEvent, feedStream } from './feed.events.js';
import { emptyView, FeedsModel } from './feed.projection.js';
import type { FeedCompacted } from './pruning.events.js';

type Milestone = Parameters<FeedsModel['evolve']>[1];

const READS_AT_ONCE = 8;

const MILESTONE_TYPES: Milestone['type'][] = [
  'FeedRegistered',
  'FeedFetched',
  'FeedDescribed',
  'FeedFailed',
  'FeedGone',
  'FeedRecovered',
  'FeedMoved',
  'FeedClockCorrected',
];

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
    const milestones = await this.milestonesOf(now);
    // An event that a wrong clock dated in the future still took place before those that follow it.
    const last = milestones.findLastIndex((event) => Date.parse(event.at) <= at.getTime());
    let then = await this.atTruncation(now);
    for (const event of milestones.slice(0, last + 1))
      then = this.model.evolve(then && { ...then, milestones: [] }, event, feed);
    return then && { ...then, pruned: now.pruned };
  }

  private async milestonesOf({ _id, milestones: revisions }: FeedView): Promise<Milestone[]> {
    const milestones: Milestone[] = [];
    if (revisions.length < MAX_MILESTONES) {
      for (const revision of revisions) milestones.push(await this.store.at<Milestone>(feedStream(_id), revision));
      return milestones;
    }
    for await (const event of this.store.read<Milestone>(feedStream(_id)))
      if (MILESTONE_TYPES.includes(event.type)) milestones.push(event);
    return milestones;
  }

  /** The oldest header that the log still has of a compacted feed. It also stands for any earlier time. */
  private async atTruncation({ _id, owner, compaction, latest }: FeedView): Promise<FeedView | undefined> {
    if (compaction === null) return undefined;
    const { data } = await this.store.at<FeedCompacted>(feedStream(_id), compaction);
    return { ...emptyView(_id, latest), owner, ...data.truncation.header };
  }
}

/** In the order asked, the address at which each feed began. Undefined once retention or an erasure has removed that event. */
export class GetFirstAddresses extends Query<(string | undefined)[]> {
  constructor(readonly feeds: readonly number[]) {
    super();
  }
}

@QueryHandler(GetFirstAddresses)
export class GetFirstAddressesHandler implements IQueryHandler<GetFirstAddresses> {
  constructor(private readonly store: EventStore) {}

  execute({ feeds }: GetFirstAddresses): Promise<(string | undefined)[]> {
    return pLimit(READS_AT_ONCE).map(feeds, async (feed) => {
      const first = await this.store.at<FeedEvent>(feedStream(feed), 0).catch(unlessErased);
      return first?.type === 'FeedRegistered' ? first.data.url : undefined;
    });
  }
}
