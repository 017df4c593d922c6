import { z } from 'zod';
import { webUrl } from '../../../platform/outbound/requests/http-request.js';
import { time } from '../../../platform/http/fields.js';
import { entrySchema } from '../../reading/entries/entry.contract.js';

export const MAX_FILE_BYTES = 100 * 1024 * 1024;
export const MAX_SKIPPED = 2000;

export const serverImportBody = z
  .object({
    url: z
      .string()
      .trim()
      .max(2000)
      .refine((url) => webUrl(url), { error: 'must be an http or https address', abort: true })
      .refine((url) => !webUrl(url)?.username && !webUrl(url)?.password, 'must hold no username or password')
      .describe("The server's address, as a reader app is given it. FreshRSS's ends in `/api/greader.php`."),
    username: z.string().min(1).max(1000),
    password: z.string().min(1).max(1000).describe('Used for one login, and never stored.'),
  })
  .meta({ examples: [{ url: 'https://miniflux.example.org', username: 'me', password: 'the API password' }] });

export const acceptedSchema = z.object({ id: z.string() });

const figures = z.object({
  sources: z.int().describe("How many of the import's feeds the account now has a source for."),
  entries: z.int().describe("How many of the import's entries the account now has, with their marks."),
  kept: z.int().describe('Those of `entries` that no feed offers any more, and that are kept with their text.'),
  progress: z
    .object({
      step: z.enum(['downloading', 'fetching', 'keeping', 'finishing']),
      done: z.int(),
      total: z.int(),
    })
    .nullable()
    .describe('The step under way, and how many of its entries or feeds are done. Null before and after.'),
});
export type Figures = z.infer<typeof figures>;

export const importSchema = z
  .object({
    id: z.string(),
    status: z.enum(['pending', 'in_progress', 'completed', 'failed']),
    from: z.string().describe("The other server's host, or `file`."),
    ...figures.shape,
    skipped: z
      .array(z.object({ url: z.string().describe('Empty if it concerns the whole account.'), reason: z.string() }))
      .describe('What was left out, once the import has ended.'),
    error: z.string().nullable().describe('Why it failed.'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Import' });
export type Import = z.infer<typeof importSchema>;

export const exportedEntryKeySchema = entrySchema.pick({
  id: true,
  source: true,
  guid: true,
  url: true,
  title: true,
  publishedAt: true,
  is_read: true,
});
export type ExportedEntryKey = z.infer<typeof exportedEntryKeySchema>;
