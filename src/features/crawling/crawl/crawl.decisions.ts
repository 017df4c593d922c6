import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import type { KeyedLink, Selection } from '../links/scope.contract.js';
import type { CrawlEnding, CrawlEvent, CrawlPage, CrawlRequest, EndedPage } from './crawl.events.js';
import { type Crawl, keyOf } from './crawl.js';
import { totalOf } from './progress.js';

const URLS_PER_EVENT = 100;
/** How many of the addresses that robots.txt forbids a crawl records. */
const MAX_DISALLOWED = 1000;

export function isRunning({ progress }: Crawl): boolean {
  return progress.status === 'in_progress';
}

/** The crawl is there already when a request is repeated under its idempotency key. */
export function requestCrawl(crawl: Crawl | undefined, request: CrawlRequest, urls: string[]): CrawlEvent[] {
  return crawl ? [] : [{ type: 'CrawlRequested', data: request }, ...foundEvents(request.crawl, 0, 0, urls)];
}

/** How many more pages it takes in. It finds more than its limit, so that others can stand in for those that it skips. */
function roomForPages(crawl: Crawl): number {
  return isRunning(crawl) ? 2 * crawl.request.limit + 100 - crawl.progress.found : 0;
}

export function wantsPages(crawl: Crawl, depth: number): boolean {
  const { discovery } = crawl.request;
  return discovery !== null && depth <= (discovery.maxDepth ?? Infinity) && roomForPages(crawl) > 0;
}

/** Takes in the pages that it has not seen yet, as far as there is room. */
export function addPages(crawl: Crawl, depth: number, selection: Selection): CrawlEvent[] {
  if (!wantsPages(crawl, depth)) return [];
  const { request, progress, seen } = crawl;
  const unseen = (links: KeyedLink[], room: number): string[] =>
    links.flatMap(({ key, url }) => (seen.has(key) ? [] : url)).slice(0, room);
  const events = foundEvents(request.crawl, progress.found, depth, unseen(selection.pages, roomForPages(crawl)));
  const urls = unseen(selection.disallowed, MAX_DISALLOWED - progress.disallowed);
  if (urls.length === 0) return events;
  return [
    ...events,
    {
      type: 'CrawlPagesDisallowed',
      data: { crawl: request.crawl, user: request.user, first: progress.disallowed, urls },
    },
  ];
}

export function recordSitemap(
  crawl: Crawl,
  sitemap: { url: string; pages: number; problem: string | null },
): CrawlEvent[] {
  return isRunning(crawl) ? [{ type: 'CrawlSitemapRead', data: { crawl: crawl.request.crawl, ...sitemap } }] : [];
}

/** How many pages may be started, as far as the limit and the concurrency go. */
export function freePlaces(crawl: Crawl): number {
  const { request, progress, open } = crawl;
  const unstarted = totalOf(progress, request.limit) - (progress.started - progress.skipped);
  return isRunning(crawl) ? Math.min(request.concurrency - open.size, unstarted) : 0;
}

/** How long the crawl's own delay keeps the next page waiting. An end dated far in the future came from a wrong clock. */
export function delayLeftMs({ request: { delayMs }, lastEnded }: Crawl, now: number): number {
  const isMisdated = lastEnded > now + CLOCK_SKEW_MS;
  return delayMs === 0 || isMisdated ? 0 : Math.max(lastEnded + delayMs - now, 0);
}

/** Starts as many as it may of the `waiting` pages, which are in the order of their numbers. */
export function startPages(crawl: Crawl, waiting: CrawlPage[]): CrawlEvent[] {
  const next = waiting.filter(({ page }) => page >= crawl.progress.started).slice(0, freePlaces(crawl));
  // With a limit on depth, one depth ends before the next begins. Otherwise a page could be reached by a long way first,
  // and its links would be left out for being too deep.
  const [shallowest] = [...crawl.open.values(), ...next];
  const isByDepth = typeof crawl.request.discovery?.maxDepth === 'number';
  const pages = next.filter(({ depth }) => !isByDepth || depth === shallowest?.depth);
  const { crawl: id, user } = crawl.request;
  return pages.length > 0 ? [{ type: 'CrawlPagesStarted', data: { crawl: id, user, pages } }] : [];
}

/** Lets a page follow a redirect, unless the target is another page of the crawl. The result says whether it may. */
export function redirectPage(crawl: Crawl, page: number, url: string): Decided<CrawlEvent, boolean> {
  const key = keyOf(crawl, url);
  const open = crawl.open.get(page);
  // Each redirect of the first page is recorded, since even another spelling of its address changes the origin.
  const isKnown = page === 0 ? url === crawl.landed : open?.keys.includes(key);
  if (!open || isKnown) return { events: [], result: true };
  if (page !== 0 && crawl.seen.has(key)) return { events: [], result: false };
  return { events: [{ type: 'CrawlPageRedirected', data: { crawl: crawl.request.crawl, page, url } }], result: true };
}

/** A page ends once, however often its end is reported. */
export function endPages(crawl: Crawl, ended: EndedPage[]): CrawlEvent[] {
  const pages = ended.filter(({ page }) => crawl.open.has(page));
  return pages.length > 0 ? [{ type: 'CrawlPagesEnded', data: { crawl: crawl.request.crawl, pages } }] : [];
}

export function endCrawl(crawl: Crawl, ending: CrawlEnding): CrawlEvent[] {
  return isRunning(crawl) ? [{ type: 'CrawlEnded', data: { crawl: crawl.request.crawl, ...ending } }] : [];
}

export function completeIfDone(crawl: Crawl): CrawlEvent[] {
  return crawl.open.size === 0 && freePlaces(crawl) === 0 ? endCrawl(crawl, { status: 'completed' }) : [];
}

function foundEvents(crawl: string, first: number, depth: number, urls: string[]): CrawlEvent[] {
  return Array.from({ length: Math.ceil(urls.length / URLS_PER_EVENT) }, (_, index) => {
    const from = index * URLS_PER_EVENT;
    return {
      type: 'CrawlPagesFound',
      data: { crawl, first: first + from, depth, urls: urls.slice(from, from + URLS_PER_EVENT) },
    };
  });
}
