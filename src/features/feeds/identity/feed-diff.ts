import type { Enclosure } from '../parsing/feed-document.js';
import type { IdentityRows, Lookup } from './identity.js';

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
  known: Known;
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
}

export interface NewEntry extends EntryVersion {
  /** For an undated entry: the date of an item next to it in the document, in milliseconds. */
  neighbourDate?: number;
}

export interface FeedDiff {
  kind: 'feed';
  title: string | null;
  siteUrl: string | null;
  ttlMinutes: number | null;
  /** The known sequences that are in this document, ascending. */
  offered: number[];
  /** Oldest first. */
  discovered: NewEntry[];
  revised: (EntryVersion & { seq: number })[];
  /** If only some identities were known: what the diff looked for among them. */
  lookups?: Lookup[];
}

export type DiffOutcome = FeedDiff | { kind: 'page'; feedUrls: string[] } | { kind: 'unreadable'; reason: string };
