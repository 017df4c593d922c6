// What another reader holds for a user, in one form whatever it came from.
import type { ImportedText } from '../../feeds/imported/imported.contract.js';
import { parseFeedAddress, sourceKey, type Watch } from '../../feeds/feed/feed.contract.js';
import type { EntryKey } from '../../reading/importing/importing.contract.js';

export const MAX_ENTRIES = 500_000;
/** The entries of one import, as `sizeOf` counts them. It holds them in memory. */
const MAX_CHARACTERS = 250_000_000;

export interface Skipped {
  /** The feed, entry or file that is concerned. Empty for the account as a whole. */
  url: string;
  reason: string;
}

/** The body of a request to Feedlog, not yet validated. */
export type Fields = Record<string, unknown>;

export interface ArchivedFeed {
  /** It may hold credentials. */
  url: string;
  name: string | null;
  category: string | null;
  stages?: string[];
  /** For `PUT /source/{id}`. */
  settings?: Fields;
  watch?: Watch;
  /** What was published before this time, in milliseconds, counts as read unless the archive lists it. */
  readBefore?: number;
}

export interface ArchivedEntry extends EntryKey {
  /** Its feed, as `keyOf` gives it. */
  feed: string | null;
  read: boolean;
  starred: boolean;
  bookmarked: boolean;
  labels: string[];
  comments: string[];
  /** Only for an entry that `isKept`. */
  text?: ImportedText;
}

export interface ArchivedRule {
  /** The key of the feed, or the name of the category, that the rule is limited to. */
  feed?: string;
  category?: string;
  fields: Fields;
  /** The other reader never showed what the rule matches, so it also applies to the first entries of a new source. */
  appliesToOldEntries?: boolean;
}

export interface Archive {
  feeds: ArchivedFeed[];
  categories: string[];
  entries: ArchivedEntry[];
  rules: ArchivedRule[];
  duplicatesArriveRead?: boolean;
  skipped: Skipped[];
}

/** Its message is for the user: a sentence that names the cause. */
export class UnreadableArchive extends Error {}

export function archiveOf(parts: Partial<Archive>): Archive {
  return { feeds: [], categories: [], entries: [], rules: [], skipped: [], ...parts };
}

export function joinArchives(parts: Archive[]): Archive {
  return {
    feeds: parts.flatMap(({ feeds }) => feeds),
    categories: parts.flatMap(({ categories }) => categories),
    entries: parts.flatMap(({ entries }) => entries),
    rules: parts.flatMap(({ rules }) => rules),
    duplicatesArriveRead: parts.some(({ duplicatesArriveRead }) => duplicatesArriveRead),
    skipped: parts.flatMap(({ skipped }) => skipped),
  };
}

/** Whether the entry stays with the user when its feed no longer offers it. */
export function isKept({ starred, bookmarked, labels }: ArchivedEntry): boolean {
  return starred || bookmarked || labels.length > 0;
}

export function sizeOf(entries: ArchivedEntry[]): number {
  return entries.reduce((sum, entry) => sum + JSON.stringify(entry).length, 0);
}

export function checkSize(characters: number): void {
  if (characters > MAX_CHARACTERS)
    throw new UnreadableArchive(`The entries have more than ${counted(MAX_CHARACTERS, 'character')}.`);
}

/** A feed's address in its normal form and without credentials, or null if it is no address. */
export function addressOf(written: string | null | undefined): string | null {
  const address = parseFeedAddress(written ?? '');
  return 'invalid' in address ? null : address.url;
}

/** What tells a user's sources apart: the address, and for a watched page also what is watched. */
export function keyOf({ url, watch }: Pick<ArchivedFeed, 'url' | 'watch'>): string {
  return sourceKey({ url: addressOf(url) ?? '', watch });
}

/** For example `1 entry` or `2,000 entries`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}
