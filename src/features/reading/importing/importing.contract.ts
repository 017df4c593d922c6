/** What tells an entry apart on any server. */
export interface EntryKey {
  guid: string | null;
  url: string | null;
  title: string | null;
  /** When it was published, in milliseconds. */
  date: number | null;
}

export interface KeyedEntry extends EntryKey {
  id: number;
  source: string | null;
  isRead: boolean;
  /** It is in the user's feed of imported entries. */
  isImported: boolean;
}
