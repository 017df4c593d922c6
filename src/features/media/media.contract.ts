import { z } from 'zod';
import { listOf } from '../../platform/http/fields.js';

export const mediaBody = z.object({ urls: listOf(z.string().max(8192), 200).describe('Up to 200.') });

export const signedMediaSchema = z.object({
  urls: z
    .array(z.string().nullable())
    .describe("In the same order, relative to the server's address. Null for one that is not http or https."),
});
export type SignedMedia = z.infer<typeof signedMediaSchema>;
