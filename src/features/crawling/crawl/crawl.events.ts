import type { Erasure, Event, EventKinds } from '../../../platform/event-log/event.js';
import type { TaskOptions } from '../../scraping/tasks/task.contract.js';
import type { Failure } from '../../scraping/tasks/task.events.js';
import type { Scope, SitemapMode } from '../links/scope.contract.js';

/** How a crawl finds its pages. */
export interface Discovery extends Scope {
  /** How many links away from the first page it goes. */
  maxDepth: number | null;
  sitemap: SitemapMode;
  /** The depth that a page from a sitemap counts as. */
  sitemapDepth: 0 | 1;
}

export interface CrawlRequest {
  crawl: string;
  user: string;
  /** The first page, without credentials. */
  url: string;
  /** The address as it was given, if it held credentials. */
  urlWithCredentials: string | null;
  /** Null for a batch, which scrapes the addresses that it was given and no others. */
  discovery: Discovery | null;
  limit: number;
  /** How many of its tasks may be unfinished at once. */
  concurrency: number;
  /** The least time from the end of one page to the start of the next. */
  delayMs: number;
  /** For each of its tasks. `headers` and `webhook` stand apart, since they are secrets. */
  options: Omit<TaskOptions, 'headers' | 'webhook'>;
  headers: TaskOptions['headers'] | null;
  webhook: { url: string; origin: string } | null;
  /** What Firecrawl's routes show of each page, if the crawl was started there. */
  formats: string[] | null;
}

/** Pages are numbered from 0, in the order in which they were found. */
export interface CrawlPage {
  page: number;
  url: string;
  depth: number;
}

/** A skipped page counts neither in a crawl's total nor towards its limit. */
export type PageOutcome = { outcome: 'completed' } | ({ outcome: 'failed' | 'skipped' } & Failure);

export type EndedPage = { page: number } & PageOutcome;

export type CrawlEnding = { status: 'completed' | 'cancelled' } | { status: 'failed'; error: Failure };

type Of<Data> = { crawl: string } & Data;

/** In `crawl-ID`. */
export type CrawlEvent =
  | Event<'CrawlRequested', CrawlRequest>
  | Event<'CrawlPagesFound', Of<{ first: number; depth: number; urls: string[] }>>
  | Event<'CrawlPagesDisallowed', Of<{ user: string; first: number; urls: string[] }>>
  | Event<'CrawlSitemapRead', Of<{ url: string; pages: number; problem: string | null }>>
  | Event<'CrawlPagesStarted', Of<{ user: string; pages: CrawlPage[] }>>
  | Event<'CrawlPageRedirected', Of<{ page: number; url: string }>>
  | Event<'CrawlPagesEnded', Of<{ pages: EndedPage[] }>>
  | Event<'CrawlEnded', Of<CrawlEnding>>;

export type CrawlErased = Erasure<'CrawlErased', { crawl: string }>;

export const crawlEvents: EventKinds<CrawlEvent | CrawlErased> = {
  CrawlRequested: { secrets: ['urlWithCredentials', 'headers', 'webhook'] },
  CrawlPagesFound: {},
  CrawlPagesDisallowed: {},
  CrawlSitemapRead: {},
  CrawlPagesStarted: {},
  CrawlPageRedirected: {},
  CrawlPagesEnded: {},
  CrawlEnded: {},
  CrawlErased: { erases: true },
};

export function crawlStream(crawl: string): string {
  return `crawl-${crawl}`;
}

/** A page's task is named after its crawl and its number, so starting it twice is harmless and no index is needed. */
export function taskOfPage(crawl: string, page: number): string {
  return `t${crawl.slice(1)}-${page}`;
}

export function pageOfTask(task: string): { crawl: string; page: number } | undefined {
  const [, digits, page] = /^t([\da-f]+)-(\d+)$/.exec(task) ?? [];
  return digits ? { crawl: `c${digits}`, page: Number(page) } : undefined;
}
