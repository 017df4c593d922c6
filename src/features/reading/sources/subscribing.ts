import type { Stamped } from '../../../platform/event-log/event.js';
import type { SubscriptionStart } from '../../feeds/feed/feed.contract.js';
import type { Caller } from '../../../platform/http/access.js';
import type { ReaderEvent } from '../reader/reader.events.js';
import type { Reader } from '../reader/reader.js';
import type { Readers } from '../reader/readers.js';
import type { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';

/**
 * Runs a decision about `starts` with the addresses of the caller's sources. Each request gets a private feed of its own, so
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
    const addresses = (await subscribedFeeds.of(caller.actor)).map(({ feed }) => feed.url);
    const { events, result: outdated } = await readers.decide(caller, (reader, user) =>
      !known || sourcesOf(reader).every((source) => known.has(source))
        ? { events: decision(reader, user, addresses), result: false }
        : { events: [], result: true },
    );
    if (!outdated) return events;
  }
}

function sourcesOf({ subscriptions }: Reader): string[] {
  return [...subscriptions.values()].flatMap(({ source }) => source ?? []);
}
