import { isDeepStrictEqual } from 'node:util';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import pLimit from 'p-limit';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { PollRows } from '../polling/schedule/poll-rows.js';
import { FeedFinder } from './feed-finder.js';
import { FeedRegistry } from './feed-registry.js';
import type { Credentials, FeedAddress, SubscriptionStart } from '../feed/feed.contract.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import { feedAggregate, startBeforeFetch, subscriptionStartOf } from '../feed/feed.js';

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

  execute({ caller, address, schemeGuessed }: OpenFeed): Promise<SubscriptionStart> {
    return this.registry.despiteErasure(address, async () => {
      const feed = await this.finder.find({ ...caller, actor: null }, caller.actor, address, schemeGuessed);
      return this.registry.read(feed, subscriptionStartOf);
    });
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
    const cause = { ...caller, actor: null };
    return pLimit(REGISTERING_AT_ONCE).map(addresses, (address) =>
      this.registry.despiteErasure(address, () => this.startOf(cause, caller.actor, address)),
    );
  }

  private async startOf(cause: Cause, user: string, address: FeedAddress): Promise<SubscriptionStart> {
    const feed = (await this.registry.find(address)) ?? (await this.registry.register(cause, user, address));
    const [start, currentUrl] = await this.registry.read(
      feed,
      (state) => [startBeforeFetch(state), state.url] as const,
    );
    // An earlier import of the address without a scheme has shown that the site has no https.
    const isOnHttp = address.schemeGuessed && currentUrl === address.url.replace(/^https:/, 'http:');
    return isOnHttp ? this.startOf(cause, user, { url: currentUrl, credentials: null }) : start;
  }
}

/** Gives the registered address of a moved feed a feed of its own, and fetches nothing. */
export class ReplaceFeed extends Command<SubscriptionStart> {
  constructor(
    readonly cause: Cause,
    readonly feed: number,
  ) {
    super();
  }
}

@CommandHandler(ReplaceFeed)
export class ReplaceFeedHandler implements ICommandHandler<ReplaceFeed> {
  constructor(private readonly registry: FeedRegistry) {}

  async execute({ cause, feed }: ReplaceFeed): Promise<SubscriptionStart> {
    const { url } = await this.registry.read(feed, startBeforeFetch);
    const address = { url, credentials: null };
    return this.registry.despiteErasure(address, async () =>
      this.registry.read(await this.registry.register(cause, null, address, feed), startBeforeFetch),
    );
  }
}

/** Only for a private feed of the caller's. Its next poll is unconditional, since it may now get another document. */
export class ChangeFeedCredentials extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly feed: number,
    readonly credentials: Credentials | null,
  ) {
    super();
  }
}

@CommandHandler(ChangeFeedCredentials)
export class ChangeFeedCredentialsHandler implements ICommandHandler<ChangeFeedCredentials> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly rows: PollRows,
  ) {}

  async execute({ caller, feed, credentials }: ChangeFeedCredentials): Promise<void> {
    const { events } = await this.aggregates.decide(feedAggregate, feedStream(feed), caller, (state): FeedEvent[] =>
      isDeepStrictEqual(state.credentials, credentials)
        ? []
        : [{ type: 'FeedCredentialsChanged', data: { feed, credentials } }],
    );
    if (events.length > 0) await this.rows.forgetValidators(feed);
  }
}
