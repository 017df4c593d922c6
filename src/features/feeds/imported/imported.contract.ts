/** The parts of an entry from another reader that do not identify it. None is checked or sanitised yet. */
export interface ImportedText {
  author: string | null;
  html: string;
  enclosures: Record<'url' | 'type' | 'length' | 'duration', string | null>[];
  tags: string[];
  commentsUrl?: string | null;
  imageUrl?: string | null;
}

export interface ImportedEntry extends ImportedText {
  /** An entry with the same key is not stored again. */
  key: string;
  guid: string | null;
  url: string | null;
  title: string | null;
  /** In milliseconds. */
  date: number | null;
  /** Its feed's address, for relative links. */
  feed: string | null;
}
