import { z } from 'zod';
import { flag, listOf, pageOf, pageQuery, positiveInt, text, time } from '../../../platform/http/fields.js';
import { stageName } from '../../scraping/tasks/task.contract.js';

export { entryJson, entryListJson, JSON_TYPE } from '../entries/entry-json.js';

export const MAX_NAME = 500;
const MAX_SEARCH = 1000;

export const categoryBody = z.object({ name: text(MAX_NAME) });

export const categorySchema = z.object({ id: z.int(), name: z.string(), unread: z.int() });
export type Category = z.infer<typeof categorySchema>;

/** A form cannot send null, and sends an empty field instead. */
function orNone<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | null>> {
  return z.preprocess((value) => (value === '' ? null : value), schema.nullable()).optional();
}

export const stagesField = listOf(stageName, 100);

const sourceFields = {
  name: orNone(text(MAX_NAME)).describe("Null follows the feed's title."),
  category: orNone(positiveInt),
  fullText: flag.optional().describe("Scrape each new entry's page. False also ends the stages."),
  stages: stagesField.optional().describe("What to run on each new entry's full text. Any stage turns `fullText` on."),
  username: orNone(
    z
      .string()
      .max(1000)
      .regex(/^[^:]*$/, 'must hold no colon'),
  ).describe('For a feed behind a password.'),
  password: orNone(z.string().max(1000)),
};

const address = z
  .string({ error: "must be a feed's or a site's address. To make a category, use POST /category" })
  .max(10_000);

const stagesHaveText = z.refine<{ fullText?: boolean; stages?: string[] }>(
  ({ fullText, stages }) => fullText !== false || !stages?.length,
  { path: ['stages'], error: 'need the full text, so fullText cannot be false' },
);

export const newSourceBody = z.object({ url: address, ...sourceFields }).check(stagesHaveText);
export type NewSourceBody = z.output<typeof newSourceBody>;

export const sourceChangesBody = z
  .object({ url: address.optional().describe('Cannot change.'), ...sourceFields })
  .check(stagesHaveText);
export type SourceChanges = z.output<typeof sourceChangesBody>;

export const sourceSchema = z.object({
  id: z.string(),
  url: z.string(),
  name: z.string(),
  siteUrl: z.string().nullable(),
  category: z.int().nullable(),
  fullText: z.boolean(),
  stages: z.array(z.string()),
  unread: z.int(),
  lastFetchedAt: time.nullable(),
  nextFetchAt: time.nullable(),
  error: z.string().nullable().describe('Why the feed is failing.'),
  failingSince: time.nullable(),
});
export type Source = z.infer<typeof sourceSchema>;

export const refreshSchema = z.object({ outcome: z.enum(['changed', 'unchanged', 'failed']), discovered: z.int() });

export const OPML_TYPE = 'text/x-opml';
export const MAX_OPML_BYTES = 10 * 1024 * 1024;

export const importSchema = z.object({
  added: z.int(),
  skipped: z.array(z.object({ url: z.string(), reason: z.string() })),
});
export type ImportResult = z.infer<typeof importSchema>;

const ENTRY_ID = /^[1-9]\d{0,14}$/;

/** The number in an entry's id, or 0, which is no entry's. */
export function parseEntryId(id: string): number {
  return ENTRY_ID.test(id) ? Number(id) : 0;
}

export const entryIdField = z.union(
  [
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
    z.int().min(0),
  ],
  { error: "must be an entry's id" },
);

const processingSchema = z.object({
  status: z.enum(['pending', 'completed', 'failed']).describe('Each result shows as soon as it exists.'),
  error: z
    .object({ stage: z.string(), code: z.string(), message: z.string() })
    .nullable()
    .describe('As for a failed task.'),
  keywords: z.array(z.object({ phrase: z.string(), score: z.number() })).nullable(),
  sentiment: z.object({ score: z.number(), label: z.string() }).nullable(),
  fullText: z.string().nullable().describe("The main content of the entry's page, as sanitised HTML."),
  translation: z
    .object({
      sourceLanguage: z.string().nullable(),
      targetLanguage: z.string(),
      provider: z.string(),
      title: z.string().nullable(),
      text: z.string(),
    })
    .nullable(),
});

export const entrySchema = z.object({
  id: z.string().regex(ENTRY_ID),
  source: z
    .string()
    .nullable()
    .describe('Null for a saved page, and a starred or bookmarked entry whose source is gone.'),
  title: z.string().nullable().describe('Plain text.'),
  url: z.string().nullable(),
  author: z.string().nullable(),
  content: z
    .string()
    .nullable()
    .describe('Sanitised HTML with absolute links. Null in a list asked for with `content=false`.'),
  publishedAt: time.nullable(),
  discoveredAt: time,
  enclosures: z.array(
    z.object({
      url: z.string(),
      type: z.string().nullable(),
      length: z.number().nullable(),
      duration: z.number().nullable().describe('Seconds.'),
    }),
  ),
  processing: processingSchema
    .nullable()
    .describe('Null until somebody asks. With `content=false`, `fullText` and `translation` are null.'),
  is_read: z.boolean(),
  is_starred: z.boolean(),
  is_bookmarked: z.boolean(),
});

export const entryListSchema = pageOf(entrySchema).extend({ asOf: z.string().describe('For `POST /userfeeds/read`.') });

const flags = z.object({ is_read: flag, is_starred: flag, is_bookmarked: flag }).partial();

export const flagsBody = flags
  .refine((given) => Object.keys(given).length > 0, 'must set is_read, is_starred or is_bookmarked')
  .meta({ minProperties: 1 });
export type FlagChanges = z.output<typeof flags>;

const scope = { source: z.string().max(100).optional(), category: positiveInt.optional() };

export const entryQuery = z.object({
  ...flags.shape,
  ...scope,
  q: z
    .string()
    .max(MAX_SEARCH)
    .optional()
    .describe('Search titles and text: `word`, `"a phrase"`, `prefix*` and `-excluded`. An entry must fit every term.'),
  order: z.enum(['newest', 'oldest']).default('newest'),
  content: flag.default(true),
  ...pageQuery.shape,
});
export type EntryQuery = z.output<typeof entryQuery>;

/** Strict, because a misspelt field would otherwise mark everything. */
export const markReadBody = z.strictObject({
  ...scope,
  ids: listOf(entryIdField, 10_000).optional(),
  asOf: z.string().max(200).optional().describe('From a list of entries. What arrived after that list stays unread.'),
});
export type MarkReadBody = z.output<typeof markReadBody>;

export const markedSchema = z.object({
  marked: z.int(),
  operation: z.string().describe('For `POST /operations/{operation}/undo`.'),
});
export type Marked = z.infer<typeof markedSchema>;

export const undoneSchema = z.object({ unmarked: z.int() });

export const unreadSchema = z.object({
  total: z.int(),
  sources: z.record(z.string(), z.int()),
  categories: z.record(z.string(), z.int()),
});
