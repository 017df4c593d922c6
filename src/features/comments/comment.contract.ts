import { z } from 'zod';
import { flag, positiveInt, text, time } from '../../platform/http/fields.js';
import { entryIdField } from '../reading/entries/entry.contract.js';

export const newCommentBody = z.object({
  message: text(20_000).describe('Plain text.'),
  feed: entryIdField.describe("The entry's id."),
  parent: positiveInt.nullish().describe('The comment that this replies to.'),
  private: flag.optional().describe('Only you will see it. A reply to a private comment is always private.'),
});
export type NewComment = z.output<typeof newCommentBody>;

export const commentSchema = z
  .object({
    id: z.int(),
    feed: z.string(),
    parent: z.int().nullable(),
    author: z.string().nullable().describe('A username.'),
    message: z
      .string()
      .nullable()
      .describe('Null, as is `author`, for an erased comment that stays to hold its replies.'),
    private: z.boolean(),
    createdAt: time,
  })
  .meta({ id: 'Comment' });
export type Comment = z.infer<typeof commentSchema>;
