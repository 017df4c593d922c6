import { z } from 'zod';
import { flag, text, time } from '../../platform/http/fields.js';
import { entryQuery } from '../reading/entries/entry.contract.js';

export const newShareBody = z
  .object(entryQuery.shape)
  .omit({ cursor: true, at: true })
  .extend({
    name: text(500).describe("The feed's title."),
    includePrivate: flag
      .default(false)
      .describe(
        'Also show saved and watched pages, imported entries, and the entries of feeds with a password, cookie or User-Agent.',
      ),
  })
  .meta({ examples: [{ name: 'Worth reading', is_starred: true }] });
export type NewShareBody = z.output<typeof newShareBody>;

export const exportedShareSchema = z.object({
  id: z.string(),
  name: z.string(),
  filters: z.record(z.string(), z.unknown()).describe('The fields of `GET /userfeeds`, as they were sent.'),
  includePrivate: z.boolean(),
  createdAt: time,
});
export type ExportedShare = z.infer<typeof exportedShareSchema>;

export const shareSchema = exportedShareSchema
  .extend({ url: z.string().describe('An Atom feed. Whoever has this address can read it.') })
  .meta({ id: 'Share' });
export type Share = z.infer<typeof shareSchema>;

export const sharedFeedQuery = z.object({ key: z.string().max(200).describe("The secret, as in the share's `url`.") });
