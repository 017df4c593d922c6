import { z } from 'zod';
import { flag, listOf, pageQuery, text, wholeNumber } from '../../platform/http/fields.js';
import { MINUTE_MS } from '../../platform/primitives/durations.js';
import { SITEMAP_MODES } from '../crawling/links/scope.contract.js';
import {
  MAX_CRAWL_PAGES,
  MAX_DELAY_SECONDS,
  MAX_DEPTH,
  MAX_MAP_LINKS,
  patterns,
} from '../crawling/requests/crawl.contract.js';
import { scrapeBody, taskOptions } from '../scraping/tasks/task.contract.js';
import { ANY_CRAWL, ANY_MAP, ANY_SCRAPE, refusingOthers } from './unsupported.js';

const FORMATS = ['markdown', 'html', 'rawHtml', 'links', 'screenshot'] as const;
const MAX_BATCH = 10_000;
const BARE_HOST = /^[\w-]+(?:\.[\w-]+)+(?::(\d+))?(?:[/?#]|$)/;

/** Firecrawl also takes an address without its scheme. It gets https, since `headers` may be secret, unless it names another port. */
export const address = z.preprocess((url) => {
  const [bare, port = '443'] = (typeof url === 'string' && BARE_HOST.exec(url)) || [];
  return bare ? `${port === '443' ? 'https' : 'http'}://${String(url)}` : url;
}, scrapeBody.shape.url);

const formatName = z.enum(FORMATS, {
  error: ({ input }) =>
    `Feedlog does not support the format ${String(JSON.stringify(input)).slice(0, 40)}, only ${FORMATS.join(', ')}`,
});
const { width, height } = taskOptions.shape.screenshot.unwrap().shape;
const formatObject = z.object({
  type: formatName,
  fullPage: flag.optional(),
  viewport: z.object({ width, height }).optional(),
});
const format = z.preprocess(
  (given) => {
    const { type = given } = Object(given) as { type?: unknown };
    // A format that is not supported is refused for itself, and not for its options.
    return type === given || !formatName.safeParse(type).success ? { type } : given;
  },
  refusingOthers(formatObject, {}),
);

const timeout = wholeNumber(1, 5 * MINUTE_MS).default(MINUTE_MS);
const sitemap = z.enum(SITEMAP_MODES).default('include');
const maxConcurrency = wholeNumber(1, 1_000_000).optional();

const scrapeOptions = z.object({
  formats: listOf(format, 20)
    .default([{ type: 'markdown' }])
    .describe('Each is a name, or an object with that `type`.'),
  onlyMainContent: flag.default(true),
  headers: taskOptions.shape.headers,
  fastMode: flag.default(false).describe('Never use the browser.'),
  timeout: timeout.describe('How many milliseconds `/v2/scrape` waits. A page of a crawl has the limits of any task.'),
});
export type ScrapeOptions = z.output<typeof scrapeOptions>;

export const scrapeRequest = refusingOthers(scrapeOptions.extend({ url: address }), ANY_SCRAPE);
export type ScrapeRequest = z.output<typeof scrapeRequest>;

export const batchRequest = refusingOthers(
  scrapeOptions.extend({
    urls: listOf(z.string(), MAX_BATCH),
    ignoreInvalidURLs: flag.default(true).describe('List them in `invalidURLs`, and scrape the others.'),
    maxConcurrency,
  }),
  ANY_SCRAPE,
);
export type BatchRequest = z.output<typeof batchRequest>;

export const crawlRequest = refusingOthers(
  z.object({
    url: address,
    limit: wholeNumber(1, MAX_CRAWL_PAGES).default(10_000),
    maxDiscoveryDepth: wholeNumber(0, MAX_DEPTH)
      .optional()
      .describe('The first page and those in sitemaps have depth 0.'),
    includePaths: patterns,
    excludePaths: patterns,
    regexOnFullURL: flag.default(false),
    sitemap,
    ignoreQueryParameters: flag.default(false),
    crawlEntireDomain: flag.default(false).describe("Also the pages that are not below the first page's path."),
    allowSubdomains: flag.default(false),
    delay: z.number().min(0).max(MAX_DELAY_SECONDS).optional().describe('Seconds between pages.'),
    maxConcurrency,
    scrapeOptions: refusingOthers(scrapeOptions, ANY_SCRAPE).default(scrapeOptions.parse({})),
  }),
  ANY_CRAWL,
);
export type CrawlRequest = z.output<typeof crawlRequest>;

export const mapRequest = refusingOthers(
  z.object({
    url: address,
    limit: wholeNumber(1, MAX_MAP_LINKS).default(5000),
    search: text(500)
      .optional()
      .describe('Only the links with one of these words in their address or title, best first.'),
    sitemap,
    includeSubdomains: flag.default(true),
    ignoreQueryParameters: flag.default(true),
    timeout,
  }),
  ANY_MAP,
);
export type MapRequest = z.output<typeof mapRequest>;

export const statusQuery = z.object({ limit: wholeNumber(1, 1000).default(1000), cursor: pageQuery.shape.cursor });
