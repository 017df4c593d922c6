/** An item in any format, normalised but not yet sanitised. Its addresses still have any login, since identities cover that. */
export interface Item {
  guid: string | null;
  /** Without its tags, as identities hash it. */
  title: string | null;
  /** The title to store instead, if it has superscripts, subscripts or a formula. */
  readableTitle?: string;
  url: string | null;
  author: string | null;
  html: string;
  /** Whether the body was too long to read to its end. */
  isCut: boolean;
  /** What relative addresses in `html` are resolved against. */
  base: string;
  date: number | null;
  enclosures: Enclosure[];
  tags: string[];
  commentsUrl: string | null;
  imageUrl: string | null;
}

/** What a feed says about itself, besides its title. */
export interface FeedDetails {
  description: string | null;
  language: string | null;
  /** The publisher's address of the icon. */
  iconUrl: string | null;
}

/** The addresses for WebSub: the first hub, and the feed's own. */
export interface HubLinks {
  hub: string | null;
  self: string | null;
}

export interface ParsedFeed {
  title: string | null;
  siteUrl: string | null;
  details: FeedDetails;
  /** Where the publisher says that the feed has moved to. */
  newFeedUrl: string | null;
  hubLinks: HubLinks;
  ttlMinutes: number | null;
  items: Item[];
}

/** A downloaded feed before it is parsed. A poll has seen most of its items before, and leaves those out. */
export interface FeedDocument {
  /** Each item as the publisher wrote it, in document order. */
  rawItems: string[];
  /** Parses the feed with only these of its items, and gives one item for each. */
  parse(rawItems: string[]): Promise<ParsedFeed>;
}

export interface Enclosure {
  url: string;
  type: string | null;
  /** Bytes. */
  length: number | null;
  /** Seconds. */
  duration: number | null;
}
