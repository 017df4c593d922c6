import { z } from 'zod';
import { time } from '../../../platform/http/fields.js';

const metadataSchema = z
  .object({
    description: z.string().nullable(),
    canonical: z.string().nullable().describe('The address that the page calls its own.'),
    robots: z.string().nullable().describe('From `<meta name="robots">` and the `X-Robots-Tag` header.'),
    image: z.string().nullable().describe('The address of the picture that the page offers for previews.'),
    siteName: z.string().nullable(),
    headings: z.array(z.object({ level: z.int(), text: z.string() })).describe('Of the whole page, in order.'),
    links: z
      .array(z.object({ url: z.string(), text: z.string(), rel: z.string().nullable() }))
      .describe('Of the whole page, in order, with absolute addresses. Equal links are listed once.'),
    pages: z.int().optional().describe('How many a PDF has.'),
    pagesWithoutText: z
      .array(z.int())
      .optional()
      .describe('The numbers of the pages of a PDF that are blank or scanned.'),
    statusCode: z.int().nullable().describe('Null if nothing was fetched.'),
    contentType: z.string().nullable(),
  })
  .meta({ id: 'PageMetadata' });

export type PageMetadata = z.infer<typeof metadataSchema>;

export const contentSchema = z.object({
  url: z.string().describe('Where the redirects ended.'),
  title: z.string().nullable(),
  author: z.string().nullable(),
  publishedAt: time.nullable(),
  language: z.string().nullable().describe('ISO 639-1.'),
  text: z.string(),
  markdown: z.string(),
  html: z.string().describe('Sanitised, with absolute links.'),
  renderedBy: z.enum(['http', 'browser', 'none']).describe('`none` for `html` or `text` that was sent.'),
  metadata: metadataSchema.optional().describe('Missing only where an earlier version scraped the page.'),
  rawHtml: z.string().optional().describe('If asked for: the document as it was fetched or rendered. Not sanitised.'),
});

/** A page's main content, which is what every stage works on. */
export type Content = z.infer<typeof contentSchema>;
