import { z } from 'zod';
import { pageQuery } from '../../../platform/http/fields.js';
import { categorySchema, sourceSchema } from '../subscriptions/subscription.contract.js';
import { mapFlags } from '../reader/flags.js';
import { entryQuery, entrySchema } from '../entries/entry.contract.js';

export const changesQuery = z.object({
  cursor: pageQuery.shape.cursor.describe('The `cursor` of the answer before. Without one, everything counts as new.'),
  limit: pageQuery.shape.limit,
  content: entryQuery.shape.content,
});
export type ChangesQuery = z.output<typeof changesQuery>;

/** Counts follow from the entries, and a poll that finds nothing is no change. Parsing a source strips both. */
export const syncedSource = sourceSchema.omit({ unread: true, lastFetchedAt: true, nextFetchAt: true, error: true });

export const changesSchema = z
  .object({
    removed: z
      .object({
        categories: z.array(z.int()),
        sources: z.array(z.string()).describe('Drop their entries too. Those that stay come again, with no source.'),
        entries: z.array(z.string()),
      })
      .describe('Apply these first.'),
    categories: z.array(categorySchema.omit({ unread: true })),
    sources: z.array(syncedSource),
    entries: z.array(entrySchema).describe('New or edited, and whole.'),
    flags: z
      .array(entrySchema.pick({ id: true, source: true, labels: true, ...mapFlags(() => true as const) }))
      .describe('Merge each into the entry with its id, if you have that.'),
    cursor: z.string().describe('Store it together with these changes, and send it next time.'),
    more: z.boolean().describe('Whether to ask again at once.'),
  })
  .meta({ id: 'Changes' });
export type Changes = z.infer<typeof changesSchema>;
