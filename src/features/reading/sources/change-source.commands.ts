import { isDeepStrictEqual } from 'node:util';
import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { Caller } from '../../../platform/http/access.js';
import { RateLimits } from '../../../platform/http/rate-limits.js';
import { Invalid } from '../../../platform/primitives/problems.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';
import {
  type Credentials,
  credentialsElsewhere,
  type FeedAddress,
  isPrivate,
  mergeCredentials,
  parseFeedAddress,
  sourceKey,
} from '../../feeds/feed/feed.contract.js';
import { RequestPolls } from '../../feeds/polling/poll.commands.js';
import { GetFeedState } from '../../feeds/registry/feed-state.queries.js';
import { ChangeFeedCredentials, OpenFeed } from '../../feeds/registry/feed.commands.js';
import { Readers } from '../reader/readers.js';
import { changeSource, optionsAfter, type SourceChange } from '../reader/source-change.decisions.js';
import { alreadySubscribed } from '../reader/subscription.decisions.js';
import { nameOf, type SubscribedFeed, SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { SourceChanges } from '../subscriptions/subscription.contract.js';
import { ConfirmSources } from './source-confirmation.commands.js';
import {
  credentialsIn,
  decideWithAddresses,
  discardIfRefused,
  SUBSCRIPTIONS,
  watchIn,
  withoutRepeats,
} from './subscribing.js';

type TypedAddress = FeedAddress & { schemeGuessed: boolean };

/**
 * Another address, kind or selector is another feed, and so is the same address once it gains its first credentials or
 * loses its last. The source then moves to that feed, which is fetched first. Other subscribers notice nothing.
 */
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
    private readonly queries: QueryBus,
    private readonly erasures: Erasures,
    private readonly limits: RateLimits,
  ) {}

  async execute({ caller, source, changes }: ChangeSource): Promise<void> {
    const subscribed = await this.subscribedFeeds.one(caller.actor, source);
    const { feed, subscription } = subscribed;
    // A client that sends back the feed's own title has not chosen a name, so the source still follows the title.
    if (subscription.name === null && changes.name === nameOf(subscribed)) changes = { ...changes, name: undefined };
    const { start: present, credentials } = await this.queries.execute(new GetFeedState(feed._id));
    const address = { ...addressAfter(feed.url, credentials, changes), watch: await watchIn(changes, feed.watch) };
    const change = { user: caller.actor, source, changes, present };
    if (sourceKey(address) !== sourceKey(feed) || isPrivate(address) !== present.private)
      return this.move(caller, subscribed, change, address);

    const { events } = await this.readers.decide(caller, (reader) => changeSource(reader, change));
    // Writing back unchanged credentials could undo another request's change of them.
    const hasNewCredentials = !isDeepStrictEqual(address.credentials, credentials);
    if (hasNewCredentials)
      await this.commands.execute(new ChangeFeedCredentials(caller, feed._id, address.credentials));
    if (changes.paused ?? subscription.stopped) return;
    // Whoever sends credentials for a failing feed expects them to be tried, but a client may just send back `userAgent`.
    const sent = changes.username || changes.password || changes.cookie || hasNewCredentials;
    const triesAgain = Boolean(feed.failure && sent && present.private);
    if (triesAgain || events.some(({ type }) => type === 'SourceStarted'))
      await this.commands.execute(new RequestPolls([feed._id], triesAgain));
  }

  private async move(
    caller: Caller,
    { feed, subscription }: SubscribedFeed,
    change: SourceChange,
    address: TypedAddress,
  ): Promise<void> {
    const { readers, subscribedFeeds, commands, erasures } = this;
    const refuseKnown = (key: string, addresses: string[]): void => {
      if (key !== sourceKey(feed) && addresses.includes(key)) throw alreadySubscribed();
    };
    // These checks come first so that a refused request causes no fetch.
    refuseKnown(
      sourceKey(address),
      (await subscribedFeeds.current(caller.actor)).map((each) => sourceKey(each.feed)),
    );
    await readers.read(caller.actor, (reader) => optionsAfter(reader, subscription, change.changes));
    await commands.execute(new RequireRoom([caller.actor]));
    await this.limits.take(SUBSCRIPTIONS, caller.actor);

    // Until a source uses the new feed, an operator's prune may erase it. The address then gets another.
    const opened = await this.open(caller, change, address).catch(unlessErased);
    const { present, next } = opened ?? (await this.open(caller, change, address));
    if (!next) return void (await readers.decide(caller, (reader) => changeSource(reader, change)));
    await decideWithAddresses({ readers, subscribedFeeds }, caller, [next], (reader, _user, addresses) => {
      refuseKnown(sourceKey(next), addresses);
      return changeSource(reader, { ...change, present, next });
    }).catch(discardIfRefused({ commands, erasures }, caller, next));
    const { user, source } = change;
    await commands.execute(new ConfirmSources(caller, [{ user, source, feed: next.feed, url: next.url }]));
  }

  /** `next` is undefined if the address is another way to the present feed, such as its site's. */
  private async open(
    caller: Caller,
    change: SourceChange,
    address: TypedAddress,
  ): Promise<Pick<SourceChange, 'present' | 'next'>> {
    const { readers, queries } = this;
    const start = await this.commands.execute(new OpenFeed(caller, address, address.schemeGuessed));
    // The present feed may have been polled during the fetch.
    const { start: present } = await queries.execute(new GetFeedState(change.present.feed));
    if (start.feed === present.feed) return { present };
    return { present, next: await withoutRepeats({ readers, queries }, change, start, present) };
  }
}

/** The stored password and cookie do not follow the source to another origin. */
function addressAfter(url: string, stored: Credentials | null, changes: SourceChanges): TypedAddress {
  if ((changes.username || changes.password) && (changes.username === undefined || changes.password === undefined))
    throw new Invalid('username, password: send both, as they replace the stored pair');
  const isSame = changes.url === undefined || changes.url === url;
  const typed = isSame ? { url, credentials: null, schemeGuessed: false } : parseFeedAddress(changes.url ?? '');
  if ('invalid' in typed) throw new Invalid(`url: ${typed.invalid}`);
  const { origin, host } = new URL(url);
  const removesLogin = changes.username === null && changes.password === null;
  const left = removesLogin ? mergeCredentials(stored, { username: null, password: null }) : stored;
  const kept = [origin, `https://${host}`].includes(new URL(typed.url).origin) ? left : credentialsElsewhere(left);
  return { ...typed, credentials: mergeCredentials(mergeCredentials(kept, typed.credentials), credentialsIn(changes)) };
}
