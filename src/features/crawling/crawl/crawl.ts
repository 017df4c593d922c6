import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { disallowedKey, pageKey } from '../links/page-address.js';
import type { CrawlEvent, CrawlPage, CrawlRequest } from './crawl.events.js';
import { noProgress, type Progress, progressAfter } from './progress.js';

export interface OpenPage extends CrawlPage {
  /** The keys of its own address, and of those that it was redirected to. */
  keys: number[];
}

/** The addresses that wait for their turn stay in the log. For each page, a state holds only a hash. */
export interface Crawl {
  request: CrawlRequest;
  progress: Progress;
  /** Where the first page's redirects ended, which decides the site. */
  landed: string;
  /** The first address held a sitemap, and no page. */
  startsAtSitemap: boolean;
  seen: Set<number>;
  /** The `CrawlPagesFound` events with pages that have not been started, each with the number after its last page. */
  waiting: { revision: number; end: number }[];
  /** The pages that were started and have not ended, by number. */
  open: Map<number, OpenPage>;
  /** When a page last ended, in epoch milliseconds. */
  lastEnded: number;
}

const BYTES_PER_KEY = 50;

export const crawlAggregate: Aggregate<Crawl | undefined, CrawlEvent> = {
  initial: () => undefined,
  evolve,
  snapshotVersion: 2,
  sizeOf: (crawl) => BYTES_PER_KEY * (crawl ? crawl.seen.size + crawl.waiting.length : 0),
};

export function keyOf({ request }: Crawl, url: string): number {
  return pageKey(url, request.discovery?.ignoreQuery ?? false);
}

function evolve(crawl: Crawl | undefined, event: Stamped<CrawlEvent>): Crawl | undefined {
  const { type, data, at, revision } = event;
  if (type === 'CrawlRequested') {
    const pages = { seen: new Set<number>(), waiting: [], open: new Map<number, OpenPage>() };
    return {
      request: data,
      progress: noProgress(at),
      landed: data.url,
      startsAtSitemap: false,
      ...pages,
      lastEnded: 0,
    };
  }
  if (!crawl) return undefined;
  crawl.progress = progressAfter(crawl.progress, event);
  switch (type) {
    case 'CrawlPagesFound':
      if (crawl.request.discovery) for (const url of data.urls) crawl.seen.add(keyOf(crawl, url));
      crawl.waiting.push({ revision, end: crawl.progress.found });
      break;
    case 'CrawlPagesDisallowed':
      for (const url of data.urls) crawl.seen.add(disallowedKey(url));
      break;
    case 'CrawlPagesStarted':
      for (const page of data.pages) crawl.open.set(page.page, { ...page, keys: [keyOf(crawl, page.url)] });
      while (crawl.waiting[0] && crawl.waiting[0].end <= crawl.progress.started) crawl.waiting.shift();
      break;
    case 'CrawlPageRedirected':
      crawl.seen.add(keyOf(crawl, data.url));
      crawl.open.get(data.page)?.keys.push(keyOf(crawl, data.url));
      if (data.page === 0) crawl.landed = data.url;
      break;
    case 'CrawlPagesEnded':
      for (const { page } of data.pages) crawl.open.delete(page);
      crawl.startsAtSitemap ||= data.pages.some(
        (ended) => ended.page === 0 && 'code' in ended && ended.code === 'not_a_page',
      );
      crawl.lastEnded = Date.parse(at);
      break;
    case 'CrawlEnded':
      crawl.seen.clear();
      crawl.waiting = [];
      break;
  }
  return crawl;
}
