import type { Enclosure } from '../parsing/feed-document.js';

export interface DiffRequest {
  bytes: Uint8Array;
  /** Where the document came from, after redirects. */
  url: string;
  contentType?: string;
  /** The identity rows of the feed's stored entries, concatenated: row i is sequence i + 1. */
  known: Uint8Array;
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

export interface FeedDiff {
  kind: 'feed';
  title: string | null;
  siteUrl: string | null;
  ttlMinutes: number | null;
  /** The known sequences that are in this document, ascending. */
  offered: number[];
  /** Oldest first. */
  discovered: EntryVersion[];
  revised: (EntryVersion & { seq: number })[];
}

export type DiffOutcome = FeedDiff | { kind: 'page'; feedUrls: string[] } | { kind: 'unreadable'; reason: string };
