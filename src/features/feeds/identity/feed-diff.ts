export interface DigestRequest {
  bytes: Uint8Array;
  /** Where the document came from, after redirects. */
  url: string;
  contentType?: string;
  /** The identity rows of the feed's stored entries, concatenated: row i is sequence i + 1. */
  known: Uint8Array;
}

export interface Enclosure {
  url: string;
  type: string | null;
  /** Bytes. */
  length: number | null;
  /** Seconds. */
  duration: number | null;
}

export interface DigestedEntry {
  /** One identity row, in base64. */
  identity: string;
  title: string | null;
  url: string | null;
  author: string | null;
  content: string;
  publishedAt: string | null;
  enclosures: Enclosure[];
}

export interface FeedDigest {
  kind: 'feed';
  title: string | null;
  siteUrl: string | null;
  ttlMinutes: number | null;
  /** The known sequences that are in this document, ascending. */
  offered: number[];
  /** Oldest first. */
  discovered: DigestedEntry[];
  revised: (DigestedEntry & { seq: number })[];
}

export type Digest = FeedDigest | { kind: 'page'; feedUrls: string[] } | { kind: 'unreadable'; reason: string };
