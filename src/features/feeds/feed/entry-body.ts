// Between an entry's values and the bytes that are kept ready to send.
import type { EntryVersion } from '../identity/feed-diff.js';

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

export interface EntryBody {
  _id: number;
  /** The fields that all readers share, as JSON without its braces, ready to send. `content` comes last. */
  json: Buffer;
  /** The offset in `json` of `content`'s value. */
  contentAt: number;
  discoveredAt: string;
  /** How often it has changed, by a new version or by processing. */
  edits: number;
  /** The revision of the feed's stream that holds each of its versions. */
  versions: number[];
  /** An `EntryProcessing` as JSON. `fullText` and `translation` come last, from the offset `textsAt`. */
  processing?: { json: Buffer; textsAt: number };
}

export const UNPROCESSED: EntryProcessing = {
  status: 'pending',
  error: null,
  keywords: null,
  sentiment: null,
  fullText: null,
  translation: null,
};

export function readyFields(fields: EntryFields, discoveredAt: string): Pick<EntryBody, 'json' | 'contentAt'> {
  const { title, url, author, publishedAt, enclosures, content } = fields;
  const start = `${JSON.stringify({ title, url, author, publishedAt, discoveredAt, enclosures }).slice(1, -1)},"content":`;
  return { json: Buffer.from(start + JSON.stringify(content)), contentAt: Buffer.byteLength(start) };
}

export function readyProcessing({
  fullText,
  translation,
  ...brief
}: EntryProcessing): NonNullable<EntryBody['processing']> {
  const start = JSON.stringify(brief).slice(0, -1);
  const json = Buffer.from(`${start},${JSON.stringify({ fullText, translation }).slice(1)}`);
  return { json, textsAt: Buffer.byteLength(start) };
}

export function bytesOf({ json, processing }: EntryBody): number {
  return json.length + (processing?.json.length ?? 0);
}

export function fieldsOf({ json }: EntryBody): EntryFields {
  return JSON.parse(`{${json.toString()}}`) as EntryFields;
}

export function processingOf({ processing }: EntryBody): EntryProcessing | null {
  return processing ? (JSON.parse(processing.json.toString()) as EntryProcessing) : null;
}
