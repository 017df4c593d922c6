import { z } from 'zod';
import { flag, listOf, positiveInt, text, time, wholeNumber } from '../../../platform/http/fields.js';
import { WATCH_KINDS } from '../../feeds/feed/feed.contract.js';
import { stageName } from '../../scraping/tasks/task.contract.js';

export const MAX_NAME = 500;

export const categoryBody = z.object({ name: text(MAX_NAME) });

export const categorySchema = z.object({ id: z.int(), name: z.string(), unread: z.int() }).meta({ id: 'Category' });
export type Category = z.infer<typeof categorySchema>;

/** A form cannot send null, and sends an empty field instead. */
function orNone<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | null>> {
  return z.preprocess((value) => (value === '' ? null : value), schema.nullable()).optional();
}

export const stagesField = listOf(stageName, 100);

/** Shorter intervals would be impolite to publishers. */
export const MIN_POLL_MINUTES = 15;
export const MAX_POLL_MINUTES = 30 * 24 * 60;

function headerValue(maxLength: number): z.ZodString {
  return text(maxLength).regex(/^[ -~]*$/, 'must be printable ASCII on one line');
}

const sourceKind = z.enum(['feed', ...WATCH_KINDS]);

const sourceFields = {
  kind: sourceKind
    .optional()
    .describe(
      '`feed` by default. `page` gives an entry for each change of a web page, and `links` for each new link on it.',
    ),
  selector: orNone(text(10_000)).describe(
    "A CSS selector: of the links for `links`, and for `page` of what to watch in place of the page's main content.",
  ),
  name: orNone(text(MAX_NAME)).describe("Null follows the feed's title."),
  category: orNone(positiveInt),
  fullText: flag.optional().describe("Scrape each new entry's page. False also ends the stages."),
  stages: stagesField.optional().describe("What to run on each new entry's full text. Any stage turns `fullText` on."),
  username: z
    .string()
    .max(1000)
    .regex(/^[^:]*$/, 'must hold no colon')
    .nullish()
    .describe('For a feed behind a password. If it and `password` are null, the stored pair is removed.'),
  password: z.string().max(1000).nullish(),
  paused: flag.optional().describe('A paused source keeps its entries, and gets no new ones.'),
  pollMinutes: orNone(wholeNumber(MIN_POLL_MINUTES, MAX_POLL_MINUTES)).describe(
    'How often to poll, unless the publisher asks for longer. Null leaves it to Feedlog.',
  ),
  userAgent: orNone(headerValue(1000)).describe("Replaces Feedlog's `User-Agent`, and makes the feed private."),
  cookie: orNone(headerValue(8000)).describe(
    "A `Cookie` header, for the feed's own origin only. It is in no answer, and makes the feed private. Null removes it.",
  ),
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
  .object({
    url: address.optional().describe('A new address. The source keeps its entries, and gets none of them again.'),
    ...sourceFields,
  })
  .check(stagesHaveText);
export type SourceChanges = z.output<typeof sourceChangesBody>;

export const sourceSchema = z
  .object({
    id: z.string(),
    url: z.string(),
    kind: sourceKind,
    selector: z.string().nullable(),
    name: z.string(),
    siteUrl: z.string().nullable(),
    description: z.string().nullable().describe('Plain text.'),
    language: z.string().nullable().describe('A language tag, as the feed gives it.'),
    iconUrl: z.string().nullable().describe('On this server. It needs no token.'),
    category: z.int().nullable(),
    fullText: z.boolean(),
    stages: z.array(z.string()),
    paused: z.boolean(),
    pollMinutes: z.int().nullable(),
    userAgent: z.string().nullable(),
    unread: z.int(),
    lastFetchedAt: time.nullable(),
    nextFetchAt: time.nullable(),
    error: z.string().nullable().describe('Why the feed is failing, or is paused by the storage quota.'),
    failingSince: time.nullable(),
  })
  .meta({ id: 'Source' });
export type Source = z.infer<typeof sourceSchema>;

export const refreshSchema = z
  .object({ outcome: z.enum(['changed', 'unchanged', 'failed']), discovered: z.int() })
  .meta({ id: 'Refresh' });

export const OPML_TYPE = 'text/x-opml';
export const MAX_OPML_BYTES = 10 * 1024 * 1024;

export const importSchema = z
  .object({
    added: z.int(),
    skipped: z.array(z.object({ url: z.string(), reason: z.string() })),
  })
  .meta({ id: 'OpmlImport' });
export type ImportResult = z.infer<typeof importSchema>;
