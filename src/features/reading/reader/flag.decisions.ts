// The decisions about an entry's flags.
import { NotFound, PreconditionFailed } from '../../../platform/primitives/problems.js';
import { includes } from '../../../platform/primitives/ranges.js';
import { FLAG_NAMES, flagEventType, type Flags } from './flags.js';
import type { EntrySet, FlagEvent } from './reader.events.js';
import type { Reader } from './reader.js';
import { flagsOf, type Subscription, withFlags } from './subscription.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';

export function noSuchEntry(): NotFound {
  return new NotFound('feed: you have no entry with this id');
}

/** Gives the subscription back, or throws `NotFound` if the user does not have that entry. */
export function requireVisible<S extends Subscription>(subscription: S | undefined, seq: number): S {
  if (!subscription || !includes(subscription.visible, seq)) throw noSuchEntry();
  return subscription;
}

export function etagOf(edits: number, flags: Flags): string {
  return `"${edits}-${FLAG_NAMES.map((flag) => Number(flags[flag])).join('')}"`;
}

/** A proxy that compresses answers weakens their tags, so a weak one counts. So does one that a client left unquoted. */
function matchesEtag(header: string, etag: string): boolean {
  return header.split(',').some((tag) => ['*', etag, etag.slice(1, -1)].includes(tag.trim().replace(/^W\//, '')));
}

/** Sets flags on the visible ones among `entries`, which must all exist. Only what changes is recorded. */
export function setFlags(reader: Reader, user: string, entries: EntrySet, flags: Partial<Flags>): FlagEvent[] {
  const wanted = FLAG_NAMES.filter((flag) => flags[flag] !== undefined);
  // Flags that are set come first: an unsubscribed feed's entry is gone as soon as no flag keeps it.
  return wanted
    .sort((a, b) => Number(flags[b]) - Number(flags[a]))
    .flatMap((flag) => {
      const changing = Object.entries(entries).flatMap(([feed, ranges]) => {
        const subscription = reader.subscriptions.get(Number(feed));
        const differing = subscription ? withFlags(subscription, { [flag]: !flags[flag] }, ranges) : [];
        return differing.length > 0 ? [[feed, differing] as const] : [];
      });
      const type = flagEventType(flag, flags[flag] === true);
      return changing.length > 0 ? [{ type, data: { user, entries: Object.fromEntries(changing) } }] : [];
    });
}

export interface FlagOneEntry {
  user: string;
  feed: number;
  seq: number;
  edits: number;
  flags: Partial<Flags>;
  ifMatch?: string;
}

/** The result is the entry's source, and its flags afterwards. */
export function flagEntry(
  reader: Reader,
  { user, feed, seq, edits, flags, ifMatch }: FlagOneEntry,
): Decided<FlagEvent, { source: string | null; flags: Flags }> {
  const subscription = requireVisible(reader.subscriptions.get(feed), seq);
  const before = flagsOf(subscription, seq);
  if (ifMatch !== undefined && !matchesEtag(ifMatch, etagOf(edits, before))) {
    throw new PreconditionFailed('If-Match: the entry has changed since that ETag');
  }
  return {
    events: setFlags(reader, user, { [feed]: [[seq, seq]] }, flags),
    result: { source: subscription.source, flags: { ...before, ...flags } },
  };
}

/** A second undo does nothing, or it would take back what the user has read since the first. */
export function undoMarkRead(reader: Reader, user: string, entries: EntrySet, undoes: number): FlagEvent[] {
  if (reader.undone.has(undoes)) return [];
  const [unread] = setFlags(reader, user, entries, { is_read: false });
  return [{ type: 'EntriesUnread', data: { user, entries: unread?.data.entries ?? {}, undoes } }];
}
