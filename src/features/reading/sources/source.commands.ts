import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { OpenFeed } from '../../feeds/registry/feed.commands.js';
import { mergeCredentials, parseFeedAddress, type PollResult, sourceKey } from '../../feeds/feed/feed.contract.js';
import { RefreshFeed, RequestPolls } from '../../feeds/polling/poll.commands.js';
import type { Caller } from '../../../platform/http/access.js';
import { RateLimits } from '../../../platform/http/rate-limits.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Conflict, Invalid } from '../../../platform/primitives/problems.js';
import {
  addSource,
  alreadySubscribed,
  checkCategory,
  checkFullTextRoom,
  checkRoom,
  processingAfter,
  removeSource,
} from '../reader/subscription.decisions.js';
import { Readers } from '../reader/readers.js';
import type { NewSourceBody } from '../subscriptions/subscription.contract.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { ConfirmSources } from './source-confirmation.commands.js';
import { credentialsIn, decideWithAddresses, discardIfRefused, SUBSCRIPTIONS, watchIn } from './subscribing.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';

/** Fetches the feed first. Gives the new source's id. */
export class AddSource extends Command<string> {
  constructor(
    readonly caller: Caller,
    readonly body: NewSourceBody,
  ) {
    super();
  }
}

@CommandHandler(AddSource)
export class AddSourceHandler implements ICommandHandler<AddSource> {
  constructor(
    private readonly readers: Readers,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly commands: CommandBus,
    private readonly erasures: Erasures,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, body }: AddSource): Promise<string> {
    const { name = null, category = null, paused, pollMinutes } = body;
    const processing = processingAfter(null, body);
    const typed = parseFeedAddress(body.url);
    if ('invalid' in typed) throw new Invalid(`url: ${typed.invalid}`);
    const watch = await watchIn(body);
    // These checks come first so that a refused request causes no fetch.
    await this.refuseKnown(caller, sourceKey({ url: typed.url, watch }));
    await this.readers.read(caller.actor, (reader) => {
      checkCategory(reader, category);
      checkRoom(reader, { sources: 1 });
      if (processing) checkFullTextRoom(reader);
    });

    await this.commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(SUBSCRIPTIONS, caller.actor);
    const credentials = mergeCredentials(typed.credentials, credentialsIn(body));
    const start = await this.commands.execute(
      new OpenFeed(caller, { url: typed.url, credentials, watch }, typed.schemeGuessed),
    );
    const source = randomId('s');
    const { readers, subscribedFeeds, commands } = this;
    await decideWithAddresses({ readers, subscribedFeeds }, caller, [start], (reader, user, addresses) => {
      if (addresses.includes(sourceKey(start))) throw alreadySubscribed();
      return addSource(reader, user, { source, start, name, category, processing, paused, pollMinutes });
    }).catch(discardIfRefused({ commands, erasures: this.erasures }, caller, start));
    const added = { user: caller.actor, source, feed: start.feed, url: start.url };
    const [confirmed = source] = await this.commands.execute(new ConfirmSources(caller, [added]));
    if (confirmed !== source && !paused) await this.commands.execute(new RefreshSource(caller, confirmed));
    return confirmed;
  }

  /** Two feeds can have one address: a private one and a public one, or one that moved to where another is. */
  private async refuseKnown({ actor }: Caller, key: string): Promise<void> {
    if ((await this.subscribedFeeds.current(actor)).some(({ feed }) => sourceKey(feed) === key))
      throw alreadySubscribed();
  }
}

export class RemoveSource extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly source: string,
  ) {
    super();
  }
}

@CommandHandler(RemoveSource)
export class RemoveSourceHandler implements ICommandHandler<RemoveSource> {
  constructor(private readonly readers: Readers) {}

  async execute({ caller, source }: RemoveSource): Promise<void> {
    await this.readers.decide(caller, (reader, user) => removeSource(reader, user, source));
  }
}

export class RefreshSource extends Command<PollResult> {
  constructor(
    readonly caller: Caller,
    readonly source: string,
  ) {
    super();
  }
}

@CommandHandler(RefreshSource)
export class RefreshSourceHandler implements ICommandHandler<RefreshSource> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, source }: RefreshSource): Promise<PollResult> {
    const { feed, subscription } = await this.subscribedFeeds.one(caller.actor, source);
    if (subscription.stopped) throw new Conflict('source: is paused. To resume it, send `paused: false`');
    const pending = subscription.pendingUrl ? { user: caller.actor, source } : undefined;
    return this.commands.execute(new RefreshFeed(caller, feed._id, feed.url, pending));
  }
}

export class RefreshAllSources extends Command<void> {
  constructor(readonly caller: Caller) {
    super();
  }
}

@CommandHandler(RefreshAllSources)
export class RefreshAllSourcesHandler implements ICommandHandler<RefreshAllSources> {
  constructor(
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller }: RefreshAllSources): Promise<void> {
    const active = (await this.subscribedFeeds.of(caller.actor)).filter(({ subscription }) => !subscription.stopped);
    await this.commands.execute(new RequestPolls(active.map(({ feed }) => feed._id)));
  }
}
