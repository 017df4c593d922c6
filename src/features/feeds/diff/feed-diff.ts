import type { Enclosure, FeedDetails, HubLinks } from '../parsing/feed-document.js';
import type { IdentityRows, Lookup } from '../identity/identity.js';

/** Identities of the feed's stored entries. */
export interface Known extends IdentityRows {
  /** The feed may have others. */
  isPartial?: boolean;
}

export const NONE_KNOWN: Known = { seqs: [], rows: new Uint8Array() };

export interface DiffRequest {
  bytes: Uint8Array;
  /** Where the document came from, after redirects. */
  url: string;
  contentType?: string;
  /** An item with a new address is a new entry, whatever else it has in common with a stored one. */
  isListOfLinks?: boolean;
  known: Known;
}

/** What a publisher says about an entry without editing it. A field with no value is left out. */
export interface EntryDetails {
  guid?: string;
  tags?: string[];
  commentsUrl?: string;
  imageUrl?: string;
}

export interface EntryVersion {
  /** One identity row, in base64. */
  identity: string;
  title: string | null;
  url: string | null;
  author: string | null;
  content: string;
  publishedAt: string | null;
  enclosures: Enclosure[];
  /** Older events and saved pages have none. */
  details?: EntryDetails;
}

export interface NewEntry extends EntryVersion {
  /** For an undated entry: the date of an item next to it in the document, in milliseconds. */
  neighbourDate?: number;
}

export interface FeedDiff {
  kind: 'feed';
  title: string | null;
  siteUrl: string | null;
  details: FeedDetails;
  newFeedUrl: string | null;
  hubLinks?: HubLinks;
  ttlMinutes: number | null;
  /** The known sequences that are in this document, ascending. */
  offered: number[];
  /** Oldest first. */
  discovered: NewEntry[];
  revised: (EntryVersion & { seq: number })[];
  /** Entries that are not revised, but have new details. */
  detailed: { seq: number; identity: string; details: EntryDetails }[];
  /** Entries that are not revised, but whose enclosures may now be at other addresses. */
  renewed: { seq: number; enclosures: Enclosure[] }[];
  /** If only some identities were known: what the diff looked for among them. */
  lookups?: Lookup[];
}

export type DiffOutcome = FeedDiff | { kind: 'page'; feedUrls: string[] } | { kind: 'unreadable'; reason: string };
