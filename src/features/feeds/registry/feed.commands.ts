import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Caller } from '../../../platform/http/access.js';
import { FeedFinder } from './feed-finder.js';
import { FeedRegistry } from './feed-registry.js';
import type { Credentials, FeedAddress, SubscriptionStart } from '../feed/feed.contract.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import { feedAggregate } from '../feed/feed.js';

/** Enough to fill each commit, and few enough to leave room in it for other users' writes. */
const REGISTERING_AT_ONCE = 200;

/** Finds and fetches the feed at an address, or behind the page there. Throws `Unprocessable` with the cause. */
export class OpenFeed extends Command<SubscriptionStart> {
  constructor(
    readonly caller: Caller,
    readonly address: FeedAddress,
    readonly schemeGuessed: boolean,
  ) {
    super();
  }
}

@CommandHandler(OpenFeed)
export class OpenFeedHandler implements ICommandHandler<OpenFeed> {
  constructor(
    private readonly finder: FeedFinder,
    private readonly registry: FeedRegistry,
  ) {}

  async execute({ caller, address, schemeGuessed }: OpenFeed): Promise<SubscriptionStart> {
    return this.registry.startOf(
      await this.finder.find({ ...caller, actor: null }, caller.actor, address, schemeGuessed),
    );
  }
}

/** Gives each address its feed, and fetches nothing. */
export class RegisterFeeds extends Command<SubscriptionStart[]> {
  constructor(
    readonly caller: Caller,
    readonly addresses: FeedAddress[],
  ) {
    super();
  }
}

@CommandHandler(RegisterFeeds)
export class RegisterFeedsHandler implements ICommandHandler<RegisterFeeds> {
  constructor(private readonly registry: FeedRegistry) {}

  execute({ caller, addresses }: RegisterFeeds): Promise<SubscriptionStart[]> {
    const { registry } = this;
    return pLimit(REGISTERING_AT_ONCE).map(addresses, async (address) =>
      registry.startOf(
        (await registry.find(address)) ?? (await registry.register({ ...caller, actor: null }, caller.actor, address)),
      ),
    );
  }
}

/** Only for a private feed of the caller's. */
export class ChangeFeedCredentials extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly feed: number,
    readonly credentials: Credentials,
  ) {
    super();
  }
}

@CommandHandler(ChangeFeedCredentials)
export class ChangeFeedCredentialsHandler implements ICommandHandler<ChangeFeedCredentials> {
  constructor(private readonly aggregates: Aggregates) {}

  async execute({ caller, feed, credentials }: ChangeFeedCredentials): Promise<void> {
    await this.aggregates.decide(feedAggregate, feedStream(feed), caller, (): FeedEvent[] => [
      { type: 'FeedCredentialsChanged', data: { feed, credentials } },
    ]);
  }
}
