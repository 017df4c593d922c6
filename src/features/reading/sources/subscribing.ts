import type { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Erasures } from '../../../platform/event-log/aggregates/erasures.js';
import type { RateLimit } from '../../../platform/http/rate-limits.js';
import { Conflict, Invalid, NotFound } from '../../../platform/primitives/problems.js';
import { intersect, union, upTo } from '../../../platform/primitives/ranges.js';
import { feedErased } from '../../feeds/feed/feed.events.js';
import { DiscardNewFeeds } from '../../feeds/registry/closing.commands.js';
import { FindRepeatedEntries } from '../../feeds/registry/feed-state.queries.js';
import { readWatch } from '../../feeds/watching/watch.contract.js';
import type { SourceChanges } from '../subscriptions/subscription.contract.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import {
  type CredentialChanges,
  sourceKey,
  type SubscriptionStart,
  type Watch,
} from '../../feeds/feed/feed.contract.js';
import type { Caller } from '../../../platform/http/access.js';
import type { ReaderEvent } from '../reader/reader.events.js';
import type { Reader } from '../reader/reader.js';
import { subscriptionsOf } from '../reader/subscription.decisions.js';
import { isCurrent } from '../reader/subscription.js';
import type { Readers } from '../reader/readers.js';
import type { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';

export const SUBSCRIPTIONS: RateLimit = { what: 'new sources, one by one,', perMinute: 300 };

/** The changes that a request's fields make to a feed's credentials. An empty or null username and password make none. */
export function credentialsIn({ username, password, cookie, userAgent }: SourceChanges): CredentialChanges {
  return { cookie, userAgent, ...((username || password) && { username: username ?? '', password: password ?? '' }) };
}

/** The watch that a request asks for, given the source's present one. Throws `Invalid`. */
export async function watchIn({ kind, selector }: SourceChanges, present?: Watch): Promise<Watch | undefined> {
  const keptSelector = kind === 'feed' ? null : (present?.selector ?? null);
  const parsed = await readWatch(kind ?? present?.kind ?? 'feed', selector === undefined ? keptSelector : selector);
  if ('invalid' in parsed) throw new Invalid(parsed.invalid);
  return parsed.watch;
}

/** Gives a `catch` handler that discards the feed which was opened for a request, if that request was then refused. */
export function discardIfRefused(
  { commands, erasures }: { commands: CommandBus; erasures: Erasures },
  caller: Caller,
  start: SubscriptionStart,
): (error: unknown) => Promise<never> {
  return async (error) => {
    const refused = error instanceof Conflict || error instanceof NotFound;
    if (refused && start.private) await erasures.begin(caller, feedErased(start.feed));
    else if (refused) await commands.execute(new DiscardNewFeeds(caller, [start.feed]));
    throw error;
  };
}

/**
 * Runs a decision about `starts` with the `sourceKey` of each of the caller's sources. Each request gets a private feed of its own, so
 * only the address reveals a duplicate, and the decision waits for addresses that include every source added meanwhile.
 */
export async function decideWithAddresses(
  { readers, subscribedFeeds }: { readers: Readers; subscribedFeeds: SubscribedFeeds },
  caller: Caller,
  starts: SubscriptionStart[],
  decision: (reader: Reader, user: string, addresses: string[]) => ReaderEvent[],
): Promise<Stamped<ReaderEvent>[]> {
  const anyPrivate = starts.some((start) => start.private);
  for (;;) {
    const known = anyPrivate && new Set(await readers.read(caller.actor, sourcesOf));
    const addresses = (await subscribedFeeds.current(caller.actor)).map(({ feed }) => sourceKey(feed));
    const { events, result: outdated } = await readers.decide(caller, (reader, user) =>
      !known || sourcesOf(reader).every((source) => known.has(source))
        ? { events: decision(reader, user, addresses), result: false }
        : { events: [], result: true },
    );
    if (!outdated) return events;
  }
}

/** Hides the entries of `start` that the source already has from other feeds. `present` is a feed that it has yet to leave. */
export async function withoutRepeats(
  { readers, queries }: { readers: Readers; queries: QueryBus },
  { user, source }: { user: string; source: string },
  start: SubscriptionStart,
  present?: SubscriptionStart,
): Promise<SubscriptionStart> {
  const others = (await readers.read(user, (reader) => subscriptionsOf(reader, source)))
    .filter(({ feed }) => feed !== start.feed)
    .map(({ feed, visible }) => ({
      feed,
      entries: feed === present?.feed ? intersect(visible, upTo(present.head)) : visible,
    }));
  if (others.length === 0) return start;
  const repeated = await queries.execute(new FindRepeatedEntries(user, start, others));
  return { ...start, hidden: union(start.hidden, repeated) };
}

function sourcesOf({ subscriptions }: Reader): string[] {
  return [...subscriptions.values()].filter(isCurrent).map(({ source, feed }) => `${source} ${feed}`);
}
