import { z } from 'zod';
import { atQuery } from '../../../platform/history/history.js';
import { flag, givenTime, listOf, pageOf, pageQuery, positiveInt, time } from '../../../platform/http/fields.js';
import { queryField } from '../../search/search.contract.js';
import { labelName, labelNames } from '../labels/label.contract.js';
import { FLAG_NAMES, mapFlags } from '../reader/flags.js';

export { mapFlags };
export { type Entry, entryOf } from './entry-view.js';

const ANY_MARK = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format([...FLAG_NAMES, 'labels']);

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

const processingSchema = z
  .object({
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
  })
  .meta({ id: 'Processing' });

export const entrySchema = z
  .object({
    id: z.string().regex(ENTRY_ID),
    source: z
      .string()
      .nullable()
      .describe('Null for a saved page, and a starred, bookmarked or labelled entry whose source is gone.'),
    title: z.string().nullable().describe('Plain text.'),
    url: z.string().nullable(),
    author: z.string().nullable(),
    content: z
      .string()
      .nullable()
      .describe('Sanitised HTML with absolute links. Null in a list asked for with `content=false`.'),
    publishedAt: time.nullable(),
    discoveredAt: time,
    guid: z.string().nullable().describe("The publisher's id for the item. It need not be unique."),
    tags: z.array(z.string()).describe("The publisher's, as plain text."),
    commentsUrl: z.string().nullable().describe("The comments on the publisher's site."),
    imageUrl: z.string().nullable().describe('The picture that the publisher gives for the item.'),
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
    ...mapFlags(() => z.boolean()),
    labels: z.array(z.string()).describe('Your own, by name.'),
    duplicateOf: z
      .string()
      .nullable()
      .describe('An earlier entry of another of your sources, with the same link or long title.'),
  })
  .meta({ id: 'Entry' });

export const entryListSchema = pageOf(entrySchema)
  .extend({ asOf: z.string().describe('For `POST /userfeeds/read`.') })
  .meta({ id: 'EntryPage' });

const flags = z.object(mapFlags(() => flag)).partial();

export const entryChangesBody = flags
  .extend({ labels: labelNames.optional().describe('All that the entry is to have.') })
  .refine((given) => Object.keys(given).length > 0, `must set ${ANY_MARK}`)
  .meta({ minProperties: 1 });
export type EntryChanges = z.output<typeof entryChangesBody>;

/** Which entries a list has. A parsed filter is plain JSON, so it can be stored. */
export const entryFilter = z.object({
  ...flags.shape,
  source: z.string().max(100).optional(),
  category: positiveInt.optional(),
  label: labelName.optional(),
  since: givenTime.optional().describe('Published at this ISO 8601 time, or later.'),
  until: givenTime.optional().describe('Published at this ISO 8601 time, or earlier.'),
  q: queryField.optional(),
});
export type EntryFilter = z.output<typeof entryFilter>;

export const entryQuery = z.object({
  ...entryFilter.shape,
  ...atQuery.shape,
  order: z.enum(['newest', 'oldest']).default('newest'),
  content: flag.default(true),
  ...pageQuery.shape,
});
export type EntryQuery = z.output<typeof entryQuery>;

/** Strict, because a misspelt field would otherwise mark everything. */
export const markReadBody = z.strictObject({
  ...entryFilter.pick({ source: true, category: true, label: true, until: true, q: true }).shape,
  ids: listOf(entryIdField, 10_000).optional(),
  asOf: z.string().max(200).optional().describe('From a list of entries. What arrived after that list stays unread.'),
});
export type MarkReadBody = z.output<typeof markReadBody>;

export const markedSchema = z
  .object({
    marked: z.int(),
    operation: z.string().describe('For `POST /operations/{operation}/undo`.'),
  })
  .meta({ id: 'Marked' });
export type Marked = z.infer<typeof markedSchema>;

export const undoneSchema = z.object({ unmarked: z.int() }).meta({ id: 'Undone' });

export type Unread = z.infer<typeof unreadSchema>;
export const unreadSchema = z
  .object({
    total: z.int(),
    sources: z.record(z.string(), z.int()),
    categories: z.record(z.string(), z.int()),
  })
  .meta({ id: 'UnreadCounts' });
