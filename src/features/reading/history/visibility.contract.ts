import { z } from 'zod';
import { historyItemSchema } from '../../../platform/history/history.js';

export const MAX_EXPLAINING_EVENTS = 1000;

export const explanationSchema = z.object({
  visible: z.boolean(),
  reason: z.string(),
  history: z
    .array(historyItemSchema)
    .describe(
      "The entry's discovery, revisions and pruning, the user's sources of its feed, and the user's marks on it. " +
        'Oldest first, and at most the latest 1,000.',
    ),
});
export type Explanation = z.infer<typeof explanationSchema>;
