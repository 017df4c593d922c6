// The decisions about one entry's flags and labels.
import { createHash } from 'node:crypto';
import { NotFound, PreconditionFailed } from '../../../platform/primitives/problems.js';
import { includes } from '../../../platform/primitives/ranges.js';
import { FLAG_NAMES, type Flags } from './flags.js';
import { markEntries } from './mark.decisions.js';
import { labelsOf } from './marks.js';
import type { MarkEvent } from './reader.events.js';
import type { Reader } from './reader.js';
import { flagsOf, type Subscription } from './subscription.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';

export function noSuchEntry(): NotFound {
  return new NotFound('feed: you have no entry with this id');
}

/** Gives the subscription back, or throws `NotFound` if the user does not have that entry. */
export function requireVisible<S extends Subscription>(subscription: S | undefined, seq: number): S {
  if (!subscription || !includes(subscription.visible, seq)) throw noSuchEntry();
  return subscription;
}

export function etagOf(edits: number, { flags, labels }: { flags: Flags; labels: string[] }): string {
  const digest =
    labels.length > 0 ? `-${createHash('sha256').update(labels.join('\0')).digest('hex').slice(0, 12)}` : '';
  return `"${edits}-${FLAG_NAMES.map((flag) => Number(flags[flag])).join('')}${digest}"`;
}

/** A proxy that compresses answers weakens their tags, so a weak one counts. So does one that a client left unquoted. */
function matchesEtag(header: string, etag: string): boolean {
  return header.split(',').some((tag) => ['*', etag, etag.slice(1, -1)].includes(tag.trim().replace(/^W\//, '')));
}

export interface FlagOneEntry {
  user: string;
  feed: number;
  seq: number;
  edits: number;
  flags: Partial<Flags>;
  /** All that the entry is to have. */
  labels?: string[];
  ifMatch?: string;
}

/** The result is the entry's source, and its flags and labels afterwards. */
export function flagEntry(
  reader: Reader,
  { user, feed, seq, edits, flags, labels, ifMatch }: FlagOneEntry,
): Decided<MarkEvent, { source: string | null; flags: Flags; labels: string[] }> {
  const subscription = requireVisible(reader.subscriptions.get(feed), seq);
  const before = { flags: flagsOf(subscription, seq), labels: labelsOf(subscription, seq) };
  if (ifMatch !== undefined && !matchesEtag(ifMatch, etagOf(edits, before))) {
    throw new PreconditionFailed('If-Match: the entry has changed since that ETag');
  }
  const changes = labels ? { ...flags, removeLabels: before.labels, addLabels: labels } : flags;
  return {
    events: markEntries(reader, user, [{ entries: { [feed]: [[seq, seq]] }, changes }]),
    result: {
      source: subscription.source,
      flags: { ...before.flags, ...flags },
      labels: labels ? [...new Set(labels)].sort() : before.labels,
    },
  };
}
