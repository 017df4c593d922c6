import { z } from 'zod';
import { givenPassword, listedUserSchema } from '../accounts/account/account.contract.js';
import { commentSchema } from '../comments/comment.contract.js';
import { crawlSchema } from '../crawling/requests/crawl.contract.js';
import { time } from '../../platform/http/fields.js';
import { historyItemSchema } from '../../platform/history/history.js';
import { categorySchema, sourceSchema } from '../reading/subscriptions/subscription.contract.js';
import { entrySchema, mapFlags } from '../reading/entries/entry.contract.js';
import { labelSchema } from '../reading/labels/label.contract.js';
import { exportedRuleSchema, settingsSchema } from '../rules/definitions/rule.contract.js';
import { exportedEntryKeySchema, importSchema } from '../imports/runs/import.contract.js';
import { exportedShareSchema } from '../sharing/share.contract.js';
import { apiKeySchema } from '../accounts/api-keys/api-key.contract.js';

export const erasureBody = z.object({ password: givenPassword });

const ids = z.array(entrySchema.shape.id);

export const exportSchema = z.object({
  exportedAt: time,
  profile: listedUserSchema,
  settings: settingsSchema,
  apiKeys: z.array(apiKeySchema),
  categories: z.array(categorySchema),
  sources: z.array(sourceSchema),
  labels: z.array(labelSchema),
  flags: z
    .array(z.object({ source: z.string().nullable(), url: z.string(), ...mapFlags(() => ids) }))
    .describe('For each feed, the entries that have each flag.'),
  entries: z
    .array(entrySchema)
    .describe('The starred, bookmarked and labelled ones, and every saved page and imported entry.'),
  entryKeys: z
    .array(exportedEntryKeySchema)
    .describe(
      'The commented entries, and the read ones that their feed still offers, for an import on another server.',
    ),
  history: z.array(historyItemSchema.pick({ type: true, at: true, data: true })),
  rules: z.array(exportedRuleSchema),
  comments: z.array(commentSchema),
  shares: z.array(exportedShareSchema).describe('Without their addresses.'),
  crawls: z.array(crawlSchema).describe('Their pages are among the tasks.'),
  imports: z.array(importSchema),
  tasks: z
    .array(z.looseObject({ taskId: z.string(), results: z.record(z.string(), z.unknown()) }))
    .describe('As `GET /scrape/{taskId}` gives them, with each result in place of its address.'),
});
