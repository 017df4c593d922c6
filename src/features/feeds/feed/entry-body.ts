import type { EntryVersion } from '../diff/feed-diff.js';

export type EntryFields = Omit<EntryVersion, 'identity'>;

/** How far the scraping of an entry's page has got. This feature passes the results on, and never looks into them. */
export interface EntryProcessing {
  status: 'pending' | 'completed' | 'failed';
  error: { stage: string; code: string; message: string } | null;
  keywords: object | null;
  sentiment: object | null;
  fullText: string | null;
  translation: object | null;
}

/** The part of an entry that all its readers share. */
export interface EntryBody extends Omit<EntryFields, 'content'> {
  _id: number;
  discoveredAt: string;
  /** The content as the UTF-8 of a JSON string, which an answer copies without decoding it. */
  contentJson: Buffer;
  /** Null until somebody asks for the entry's full text. */
  processing: EntryProcessing | null;
  /** How often it has changed, by a new version or by processing. */
  edits: number;
  /** The revision of the feed's stream that holds each of its versions. */
  versions: number[];
  /** The revision of the latest `EntryDescribed`, if it has had one. */
  describedAt?: number;
  /** The revision of each `EntryProcessed`, with the fields that it set. */
  progress: { revision: number; fields: string[] }[];
  /** Roughly its size in an answer. */
  bytes: number;
}

export function toContentJson(content: string): Buffer {
  return Buffer.from(JSON.stringify(content));
}

export const UNPROCESSED: EntryProcessing = {
  status: 'pending',
  error: null,
  keywords: null,
  sentiment: null,
  fullText: null,
  translation: null,
};
