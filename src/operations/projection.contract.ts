import { z } from 'zod';
import { time } from '../http/fields.js';

const stuckSchema = z.object({
  event: z.string().describe("The event's id."),
  type: z.string(),
  stream: z.string(),
  revision: z.int(),
  error: z.string(),
  since: time,
});

export const sagaSchema = z.object({
  name: z.string(),
  state: z.enum(['live', 'stuck']),
  lag: z
    .int()
    .describe('0 once all that was committed and concerns it is applied. Otherwise a distance in log positions.'),
  stuck: stuckSchema.nullable().describe('The event that it cannot get past.'),
});
export type SagaStatus = z.infer<typeof sagaSchema>;

export const projectionSchema = sagaSchema.extend({
  state: z.enum(['live', 'rebuilding', 'stuck']),
  generation: z.int().describe('Changes when a rebuild takes over.'),
  version: z.int(),
  rebuild: z
    .object({ generation: z.int(), progress: z.number().describe('The share of the log replayed, from 0 to 1.') })
    .nullable(),
});
export type ProjectionStatus = z.infer<typeof projectionSchema>;
