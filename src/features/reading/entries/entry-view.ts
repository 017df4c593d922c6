import type { EntryBody } from '../../feeds/feed/feed.contract.js';
import { SerialisedString } from '../../../platform/http/serialised-string.js';
import type { Flags } from '../reader/flags.js';
import { labelsOf } from '../reader/marks.js';
import { flagsOf, type Subscription } from '../reader/subscription.js';

/** An entry as one user has it. */
export interface UserEntry {
  body: EntryBody;
  source: string | null;
  flags: Flags;
  labels: string[];
  /** The id of the entry that this one repeats. */
  original: number | null;
}

export function userEntryOf(
  body: EntryBody,
  subscription: Subscription,
  seq: number,
  original: number | null,
): UserEntry {
  return {
    body,
    source: subscription.source,
    flags: flagsOf(subscription, seq),
    labels: labelsOf(subscription, seq),
    original,
  };
}

/** An entry as the API gives it, which `entrySchema` documents. */
export type Entry = Flags &
  Pick<EntryBody, 'title' | 'url' | 'author' | 'publishedAt' | 'discoveredAt' | 'enclosures' | 'processing'> & {
    id: string;
    source: string | null;
    content: SerialisedString | null;
    guid: string | null;
    tags: string[];
    labels: string[];
    duplicateOf: string | null;
    commentsUrl: string | null;
    imageUrl: string | null;
  };

export function entryOf({ body, source, flags, labels, original }: UserEntry, withContent = true): Entry {
  const { _id, title, url, author, publishedAt, discoveredAt, enclosures, details } = body;
  const content = withContent ? new SerialisedString(body.contentJson) : null;
  const processing = withContent
    ? body.processing
    : body.processing && { ...body.processing, fullText: null, translation: null };
  return {
    id: String(_id),
    source,
    title,
    url,
    author,
    publishedAt,
    discoveredAt,
    guid: details?.guid ?? null,
    tags: details?.tags ?? [],
    commentsUrl: details?.commentsUrl ?? null,
    imageUrl: details?.imageUrl ?? null,
    enclosures,
    content,
    processing,
    labels,
    duplicateOf: original === null ? null : String(original),
    ...flags,
  };
}
