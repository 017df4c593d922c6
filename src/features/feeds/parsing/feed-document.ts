/** An item in any format, normalised but not yet sanitised. */
export interface Item {
  guid: string | null;
  title: string | null;
  url: string | null;
  author: string | null;
  html: string;
  /** Whether the body was too long to read to its end. */
  isCut: boolean;
  /** What relative addresses in `html` are resolved against. */
  base: string;
  date: number | null;
  enclosures: Enclosure[];
}

/** A feed whose items are read only on demand, since a poll has seen most of them before. */
export interface FeedDocument {
  title: string | null;
  siteUrl: string | null;
  ttlMinutes: number | null;
  /** Each item as the publisher wrote it, in document order. */
  sources: string[];
  /** Gives one item for each of the sources. */
  read(sources: string[]): Promise<Item[]>;
}

export interface Enclosure {
  url: string;
  type: string | null;
  /** Bytes. */
  length: number | null;
  /** Seconds. */
  duration: number | null;
}
