import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { EraseStreams } from '../../../platform/sagas/erasure.saga.js';
import { feedErased, feedStream } from '../feed/feed.events.js';
import { CLOSINGS_STREAM } from './closing.events.js';
import { cancelClosing, closeFeeds, closingsAggregate, proposeClosing } from './closing.js';

/**
 * Must follow the append that begins a use of these feeds, and come before the answer. Gives those that were closed
 * first, whose use has failed. The others are safe from erasure for as long as the use lasts.
 */
export class ConfirmFeedUse extends Command<number[]> {
  constructor(
    readonly cause: Cause,
    readonly feeds: number[],
  ) {
    super();
  }
}

@CommandHandler(ConfirmFeedUse)
export class ConfirmFeedUseHandler implements ICommandHandler<ConfirmFeedUse> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, feeds }: ConfirmFeedUse): Promise<number[]> {
    const anonymous = { ...cause, actor: null };
    const { result } = await this.aggregates.decide(closingsAggregate, CLOSINGS_STREAM, anonymous, (closings) =>
      cancelClosing(closings, feeds),
    );
    return result;
  }
}

/** Closes those of `feeds` that `selectUnused` gives, and names them. It must look at all that this node has seen. */
export class CloseFeeds extends Command<number[]> {
  constructor(
    readonly cause: Cause,
    readonly feeds: number[],
    readonly selectUnused: (feeds: number[]) => Promise<number[]>,
  ) {
    super();
  }
}

@CommandHandler(CloseFeeds)
export class CloseFeedsHandler implements ICommandHandler<CloseFeeds> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ cause, feeds, selectUnused }: CloseFeeds): Promise<number[]> {
    if (feeds.length === 0) return [];
    const on = [closingsAggregate, CLOSINGS_STREAM, { ...cause, actor: null }] as const;
    const proposal = await this.aggregates.decide(...on, (closings) => ({
      events: proposeClosing(closings, feeds),
      result: closings.revision,
    }));
    const revision = proposal.events.at(-1)?.revision ?? proposal.result;
    const unused = new Set(await selectUnused(feeds));
    const { result: closed } = await this.aggregates.decide(...on, (closings) =>
      closeFeeds(closings, [...unused], revision),
    );
    const { result: closedByNow } = await this.aggregates.decide(...on, (closings) => cancelClosing(closings, feeds));
    // A cancellation may have come from a use that has already ended, so those feeds get another look.
    for (const feed of closedByNow) unused.delete(feed);
    return [...closed, ...(await this.execute(new CloseFeeds(cause, [...unused], selectUnused)))];
  }
}

/**
 * Erases private feeds, or shared ones that are closed. Their streams go before the event that tells projections to
 * drop them, since a write in progress could otherwise bring back part of what was dropped.
 */
export class EraseFeeds extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feeds: number[],
  ) {
    super();
  }
}

@CommandHandler(EraseFeeds)
export class EraseFeedsHandler implements ICommandHandler<EraseFeeds> {
  constructor(
    private readonly erasures: Erasures,
    private readonly commands: CommandBus,
  ) {}

  async execute({ cause, feeds }: EraseFeeds): Promise<void> {
    if (feeds.length === 0) return;
    await this.commands.execute(new EraseStreams(feeds.map(feedStream)));
    await this.erasures.begin(cause, ...feeds.map(feedErased));
  }
}

/** Closes those of these shared feeds that nobody has subscribed to. The quotas feature handles it, since it knows. */
export class DiscardNewFeeds extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feeds: number[],
  ) {
    super();
  }
}
