// The scraping feature answers these, since it knows robots.txt and how to read a page.
import { Query } from '@nestjs/cqrs';
import type { Watch } from './watch.js';

/** Why the site's robots.txt forbids fetching this page now, if it does. */
export class FindRobotsRefusal extends Query<string | undefined> {
  constructor(
    readonly url: URL,
    readonly signal?: AbortSignal,
  ) {
    super();
  }
}

export interface WatchedPage {
  bytes: Uint8Array;
  /** Where it came from, after redirects. */
  url: string;
  contentType: string | undefined;
  watch: Watch;
  /** The text that the next change is measured from. Undefined at the first fetch. */
  baseline: string | undefined;
}

export interface WatchedItems {
  /** A JSON Feed with the page's links, or with its change if it has one. */
  feed: string;
  /** Set if it is to replace the present one. */
  baseline?: string;
}

export class ReadWatchedPage extends Query<WatchedItems | { unreadable: string }> {
  constructor(
    readonly page: WatchedPage,
    readonly user: string,
    readonly signal?: AbortSignal,
  ) {
    super();
  }
}
