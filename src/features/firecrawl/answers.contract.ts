import { z } from 'zod';
import { time } from '../../platform/http/fields.js';

const success = z.boolean();
const maybeText = z.string().optional();

const documentSchema = z
  .object({
    markdown: maybeText,
    html: maybeText,
    rawHtml: maybeText,
    links: z.array(z.string()).optional(),
    screenshot: maybeText.describe('A `data:` address that holds the PNG.'),
    warning: maybeText,
    metadata: z.object({
      scrapeId: z.string().describe('The id of its task.'),
      sourceURL: z.string(),
      url: z.string().describe('Where the redirects ended.'),
      statusCode: z.int().optional(),
      contentType: maybeText,
      title: maybeText,
      description: maybeText,
      language: maybeText,
      author: maybeText,
      publishedTime: maybeText,
      robots: maybeText,
      ogImage: maybeText,
      ogSiteName: maybeText,
      numPages: z.int().optional(),
    }),
  })
  .meta({ id: 'FirecrawlDocument' });
export type Document = z.output<typeof documentSchema>;

export const scrapedSchema = z.object({ success, data: documentSchema }).meta({ id: 'FirecrawlScraped' });
export type Scraped = z.output<typeof scrapedSchema>;

export const mappedSchema = z
  .object({
    success,
    links: z.array(z.object({ url: z.string(), title: maybeText })),
    warning: maybeText,
  })
  .meta({ id: 'FirecrawlMapped' });
export type Mapped = z.output<typeof mappedSchema>;

export const startedSchema = z
  .object({ success, id: z.string(), url: z.string(), invalidURLs: z.array(z.string()).optional() })
  .meta({ id: 'FirecrawlStarted' });
export type Started = z.output<typeof startedSchema>;

export const statusSchema = z
  .object({
    success,
    status: z.enum(['scraping', 'completed', 'failed', 'cancelled']),
    total: z.int().describe('Without the pages that failed.'),
    completed: z.int(),
    creditsUsed: z.int().describe('Always 0.'),
    error: maybeText,
    next: maybeText.describe('The address of the next documents.'),
    data: z.array(documentSchema),
  })
  .meta({ id: 'FirecrawlStatus' });
export type Status = z.output<typeof statusSchema>;

export const errorsSchema = z
  .object({
    errors: z.array(
      z.object({ id: z.string(), timestamp: time, url: z.string(), code: z.string(), error: z.string() }),
    ),
    robotsBlocked: z.array(z.string()),
  })
  .meta({ id: 'FirecrawlErrors' });
export type Errors = z.output<typeof errorsSchema>;

export const cancelledSchema = z.object({ success, status: z.enum(['cancelled']) }).meta({ id: 'FirecrawlCancelled' });
export type Cancelled = z.output<typeof cancelledSchema>;

export const activeSchema = z
  .object({ success, crawls: z.array(z.object({ id: z.string(), url: z.string() })) })
  .meta({ id: 'FirecrawlActive' });
export type Active = z.output<typeof activeSchema>;
