import { z } from 'zod';
import { flag, listOf, pageQuery, text, time, wholeNumber } from '../../../platform/http/fields.js';
import { scrapeBody, taskOptions } from '../../scraping/tasks/task.contract.js';
import { SITEMAP_MODES } from '../links/scope.contract.js';

export const MAX_CRAWL_PAGES = 100_000;
export const MAX_MAP_LINKS = 100_000;
export const MAX_DEPTH = 1000;
/** Enough unfinished tasks to keep the workers busy. More would only wait in the job queue. */
export const MAX_CONCURRENCY = 32;
export const MAX_DELAY_SECONDS = 60;

export const patterns = listOf(text(500), 100).default([]);

const site = z.object({
  url: scrapeBody.shape.url,
  include: patterns.describe('Regular expressions (RE2). If there are any, a path must match one, anywhere in it.'),
  exclude: patterns.describe('A path must match none of these.'),
  sitemap: z.enum(SITEMAP_MODES).default('include').describe('`skip` follows links only, and `only` follows none.'),
  subdomains: flag.default(false).describe("Also the site's subdomains."),
  ignoreQuery: flag.default(false).describe('Addresses that differ only in their query are one page.'),
});

export const mapBody = site.extend({
  limit: wholeNumber(1, MAX_MAP_LINKS).default(5000).describe('At most 100,000; 5,000 by default.'),
  ...taskOptions.pick({ render: true, headers: true }).shape,
});
export type MapBody = z.output<typeof mapBody>;

export const mapSchema = z
  .object({
    links: z.array(z.object({ url: z.string(), title: z.string().nullable() })),
    warnings: z.array(z.string()).optional().describe('Why the list may be incomplete, apart from `limit`.'),
  })
  .meta({ id: 'SiteMap' });
export type SiteMap = z.output<typeof mapSchema>;

export const crawlBody = site.extend({
  limit: wholeNumber(1, MAX_CRAWL_PAGES).default(1000).describe('At most 100,000 pages; 1,000 by default.'),
  maxDepth: wholeNumber(0, MAX_DEPTH)
    .optional()
    .describe('How many links away from the first page to go. A page in a sitemap is one link away.'),
  delaySeconds: wholeNumber(0, MAX_DELAY_SECONDS).default(0).describe('Scrape one page at a time, this far apart.'),
  ...taskOptions.shape,
});
export type CrawlBody = z.output<typeof crawlBody>;

const crawlStatus = z.enum(['in_progress', 'completed', 'failed', 'cancelled']);

export const crawlSchema = z
  .object({
    crawlId: z.string(),
    url: z.string(),
    status: crawlStatus,
    total: z.int().describe('The pages found so far, up to `limit`, less those that were skipped.'),
    completed: z.int(),
    failed: z.int(),
    skipped: z.int().describe('Links that led to no page of the crawl, such as a redirect to one that it has.'),
    disallowed: z.int().describe('Links that robots.txt forbids, up to 1,000.'),
    limit: z.int(),
    error: z.object({ code: z.string(), message: z.string() }).optional().describe('Why the crawl failed.'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Crawl' });
export type CrawlView = z.output<typeof crawlSchema>;

export const crawlListQuery = pageQuery.extend({ status: crawlStatus.optional() });
export type CrawlListQuery = z.output<typeof crawlListQuery>;

export const crawlTasksQuery = pageQuery.extend({
  status: z
    .enum(['in_progress', 'completed', 'failed', 'skipped'])
    .optional()
    .describe('As the crawl counts them. By default, all that were not skipped.'),
  include: z.enum(['data']).optional().describe('Also give the results. A page then ends early, at about 4 MB.'),
});
export type CrawlTasksQuery = z.output<typeof crawlTasksQuery>;
