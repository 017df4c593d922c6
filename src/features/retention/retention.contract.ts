import { z } from 'zod';
import { flag } from '../../platform/http/fields.js';

const MAX_RETENTION_DAYS = 36_500;

const DAYS = `must be a number of days from 0 to ${MAX_RETENTION_DAYS}`;

export const pruneBody = z.object({
  olderThanDays: z
    .union(
      [
        z.number(),
        z
          .string()
          .regex(/^\d+(\.\d+)?$/)
          .transform(Number),
      ],
      { error: DAYS },
    )
    .pipe(z.number().min(0, DAYS).max(MAX_RETENTION_DAYS, DAYS))
    .optional()
    .describe('Also remove the entries that were discovered longer ago, unless they are kept or still offered.'),
  dryRun: flag.optional().describe('Only count.'),
});
export type PruneBody = z.output<typeof pruneBody>;

export const prunedSchema = z
  .object({
    feeds: z.int().describe('Unused feeds that were erased.'),
    entries: z.int().describe('Those of the erased feeds, and the old ones of the others.'),
    bytes: z.int().describe('Roughly their size in the log, before compression.'),
  })
  .meta({ id: 'Pruned' });
export type Pruned = z.infer<typeof prunedSchema>;

export const pruneProgressSchema = z.object({
  running: z
    .object({ feeds: z.int(), checkedFeeds: z.int(), entries: z.int(), bytes: z.int() })
    .nullable()
    .describe('The prune that this process is running.'),
});
export type PruneProgress = z.infer<typeof pruneProgressSchema>;
