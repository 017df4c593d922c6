// The entries that a user brought from another reader and that no feed offers. They are a private feed that is never polled.
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import type { EntryVersion } from '../diff/feed-diff.js';
import { SEQUENCES } from '../feed/feed.contract.js';
import type { FeedEvent } from '../feed/feed.events.js';
import { type Feed, recordClockCorrection } from '../feed/feed.js';
import { findIdentities } from '../identity/identity-store.js';
import { HASH_BYTES } from '../identity/identity.js';

/** Stands in for the feed's address. No subscription can name it, since those are all http or https. */
export const IMPORTED_ENTRIES = 'about:imported-entries';

/** The result has each entry's sequence. One that the feed has already keeps its sequence and its text. */
export function storeEntries(
  state: Feed,
  entries: (EntryVersion | null)[],
  now: number,
): Decided<FeedEvent, (number | null)[]> {
  const keyOf = ({ identity }: EntryVersion): string => Buffer.from(identity, 'base64').toString('hex', 0, HASH_BYTES);
  const hashes = entries.flatMap((entry) => (entry ? keyOf(entry) : []));
  const known = new Map(findIdentities(state.identities, { field: 'raw', hashes }).map(({ raw, seq }) => [raw, seq]));
  const events: FeedEvent[] = [];
  const result = entries.map((entry) => {
    if (!entry) return null;
    const seq = known.get(keyOf(entry)) ?? state.head + events.length + 1;
    if (seq >= SEQUENCES) throw new Conflict(`An account can keep at most ${SEQUENCES - 1} imported entries.`);
    if (!known.has(keyOf(entry))) events.push({ type: 'EntryDiscovered', data: { feed: state.feed, seq, ...entry } });
    known.set(keyOf(entry), seq);
    return seq;
  });
  return { events: events.length > 0 ? [...recordClockCorrection(state, now, now), ...events] : [], result };
}
