import { z } from 'zod';
import { time } from '../../../platform/http/fields.js';

export const contentSchema = z.object({
  url: z.string().describe('Where the redirects ended.'),
  title: z.string().nullable(),
  author: z.string().nullable(),
  publishedAt: time.nullable(),
  language: z.string().nullable().describe('ISO 639-1.'),
  text: z.string(),
  markdown: z.string(),
  html: z.string().describe('Sanitised, with absolute links.'),
  renderedBy: z.enum(['http', 'browser']),
});

/** A page's main content, which is what every stage works on. */
export type Content = z.infer<typeof contentSchema>;
