import type { Api, Call, User } from '../api.js';

export type Id = string | number;

export interface Entry {
  id: Id;
  url: string;
  title: string;
  content: string;
  /** Feedlog also searches the page behind an entry, once it has fetched it. */
  processing?: { fullText: string | null } | null;
}

export interface Account extends User {
  username: string;
  password: string;
}

/** How the race works one product. */
export interface Driver<U extends Account = Account> {
  readonly api: Api;
  /** The roots of its process tree. */
  readonly pids: number[];
  readonly dataDir: string;
  /** Tells the write-ahead files in `dataDir`. */
  readonly journal: RegExp;
  /** How many ids a Google Reader sync may miss, and still be timed. */
  readonly idsMissedInPaging: number;

  /** Starts it on empty data, and gives its version. */
  start(): Promise<string>;
  /** Ends what `start` began, also after a failed start. */
  stop(): Promise<void>;
  /** Ends all its processes cleanly, so that `resume` can start them on the same data. */
  pause(): Promise<void>;
  resume(): Promise<void>;

  createUser(name: string): Promise<U>;
  /** Subscribes and sets the first fetch going. */
  importFeeds(user: U, opml: string): Promise<void>;
  /** Sets a conditional poll of all the user's feeds going. */
  refreshAll(user: U): Promise<void>;
  unreadTotal(user: U): Promise<number>;
  /** Polls one feed for all of these subscribers, and waits for that. `id` is each one's own for the feed. */
  refreshFeed(subscribers: { user: U; id: Id }[]): Promise<void>;
  sources(user: U): Promise<{ id: Id; url: string }[]>;
  feedIds(user: U): Promise<Id[]>;
  unreadIds(user: U, count: number): Promise<Id[]>;
  /** The request for the page that follows the user's newest `depth` entries. */
  pageAt(user: U, depth: number): Promise<Call>;
  /** Lets the user log in to the Google Reader API. */
  allowApps?(user: U): Promise<void>;

  /** Lists are newest first, 50 long, with content. */
  readonly requests: {
    counters(): Call;
    unread(): Call;
    feed(id: Id): Call;
    search(word: string): Call;
    starred(): Call;
    opml(): Call;
    markRead(id: Id): Call;
    markAllRead(user: U): Call;
  };
  entries(user: U, list: Call): Promise<Entry[]>;

  /** Waits until every index that is built in the background is current. Timed as part of each ingest. */
  caughtUp?(): Promise<void>;
  /** Upkeep between scenarios, which is left out of comparisons. */
  settle?(): Promise<void>;
}
