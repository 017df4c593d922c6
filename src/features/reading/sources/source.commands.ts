import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { DiscardNewFeeds } from '../../feeds/registry/closing.commands.js';
import { ChangeFeedCredentials, OpenFeed } from '../../feeds/registry/feed.commands.js';
import { type Credentials, parseFeedAddress, type PollResult } from '../../feeds/feed/feed.contract.js';
import { feedErased } from '../../feeds/feed/feed.events.js';
import { RefreshFeed, RequestPolls } from '../../feeds/polling/poll.commands.js';
import type { Caller } from '../../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { randomId } from '../../../platform/primitives/ids.js';
import { Conflict, Invalid, NotFound } from '../../../platform/primitives/problems.js';
import {
  addSource,
  alreadySubscribed,
  changeSource,
  checkCategory,
  checkFullTextRoom,
  checkRoom,
  processingAfter,
  removeSource,
} from '../reader/subscription.decisions.js';
import { Readers } from '../reader/readers.js';
import type { NewSourceBody, SourceChanges } from '../subscriptions/subscription.contract.js';
import { nameOf, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { ConfirmSources } from './source-confirmation.commands.js';
import { decideWithAddresses } from './subscribing.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';

const SUBSCRIPTIONS: RateLimit = { what: 'new sources, one by one,', perMinute: 300 };

function credentialsIn({ username, password }: SourceChanges): Credentials | null {
  return username || password ? { username: username ?? '', password: password ?? '' } : null;
}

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
    const { name = null, category = null } = body;
    const processing = processingAfter(null, body);
    const typed = parseFeedAddress(body.url);
    if ('invalid' in typed) throw new Invalid(`url: ${typed.invalid}`);
    // These checks come first so that a refused request causes no fetch.
    await this.refuseKnown(caller, typed.url);
    await this.readers.read(caller.actor, (reader) => {
      checkCategory(reader, category);
      checkRoom(reader, { sources: 1 });
      if (processing) checkFullTextRoom(reader);
    });

    await this.commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(SUBSCRIPTIONS, caller.actor);
    const credentials = credentialsIn(body) ?? typed.credentials;
    const start = await this.commands.execute(
      new OpenFeed(caller, { url: typed.url, credentials }, typed.schemeGuessed),
    );
    const source = randomId('s');
    try {
      const { readers, subscribedFeeds } = this;
      await decideWithAddresses({ readers, subscribedFeeds }, caller, [start], (reader, user, addresses) => {
        if (addresses.includes(start.url)) throw alreadySubscribed();
        return addSource(reader, user, { source, start, name, category, processing });
      });
    } catch (error) {
      const refused = error instanceof Conflict || error instanceof NotFound;
      if (refused && start.private) await this.erasures.begin(caller, feedErased(start.feed));
      else if (refused) await this.commands.execute(new DiscardNewFeeds(caller, [start.feed]));
      throw error;
    }
    const added = { user: caller.actor, source, feed: start.feed, url: start.url };
    const [confirmed = source] = await this.commands.execute(new ConfirmSources(caller, [added]));
    if (confirmed !== source) await this.commands.execute(new RefreshSource(caller, confirmed));
    return confirmed;
  }

  /** Two feeds can have one address: a private one and a public one, or one that moved to where another is. */
  private async refuseKnown({ actor }: Caller, url: string): Promise<void> {
    if ((await this.subscribedFeeds.of(actor)).some(({ feed }) => feed.url === url)) throw alreadySubscribed();
  }
}

export class ChangeSource extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly source: string,
    readonly changes: SourceChanges,
  ) {
    super();
  }
}

@CommandHandler(ChangeSource)
export class ChangeSourceHandler implements ICommandHandler<ChangeSource> {
  constructor(
    private readonly readers: Readers,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly commands: CommandBus,
  ) {}

  async execute({ caller, source, changes }: ChangeSource): Promise<void> {
    const subscribed = await this.subscribedFeeds.one(caller.actor, source);
    const { feed, subscription } = subscribed;
    // A client that sends back the feed's own title has not chosen a name, so the source still follows the title.
    if (subscription.name === null && changes.name === nameOf(subscribed)) changes = { ...changes, name: undefined };
    const credentials = credentialsIn(changes);
    if (changes.url !== undefined && changes.url !== feed.url) {
      throw new Invalid('url: cannot change. Subscribe to the new address, and delete this source');
    }
    if (credentials && feed.owner === null) {
      throw new Invalid(
        'username: this feed is shared with other readers. Delete the source, and subscribe again with the password',
      );
    }
    if (credentials && (changes.username === undefined || changes.password === undefined)) {
      throw new Invalid('username, password: send both, as they replace the stored pair');
    }
    await this.readers.decide(caller, (reader, user) => changeSource(reader, user, source, changes));
    if (!credentials) return;
    await this.commands.execute(new ChangeFeedCredentials(caller, feed._id, credentials));
    if (feed.failure) await this.commands.execute(new RequestPolls([feed._id], true));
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
    await this.commands.execute(
      new RequestPolls((await this.subscribedFeeds.of(caller.actor)).map(({ feed }) => feed._id)),
    );
  }
}
