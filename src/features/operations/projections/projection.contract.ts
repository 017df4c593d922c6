import { z } from 'zod';
import { text, time } from '../../../platform/http/fields.js';

const stuckSchema = z.object({
  event: z.string().describe("The event's id."),
  type: z.string(),
  stream: z.string(),
  revision: z.int(),
  error: z.string(),
  since: time,
});

export const sagaSchema = z
  .object({
    name: z.string(),
    state: z.enum(['live', 'stuck']),
    lag: z
      .int()
      .describe('0 once all that was committed and concerns it is applied. Otherwise a distance in log positions.'),
    stuck: stuckSchema.nullable().describe('The event that it cannot get past.'),
  })
  .meta({ id: 'Saga' });
export type SagaStatus = z.infer<typeof sagaSchema>;

export const projectionSchema = sagaSchema
  .extend({
    state: z.enum(['live', 'rebuilding', 'stuck']),
    generation: z.int().describe('Changes when a rebuild takes over.'),
    version: z.int(),
    rebuild: z
      .object({
        generation: z.int(),
        progress: z.number().describe('The share of the log replayed, from 0 to 1.'),
        stuck: z.boolean().describe('Whether the rebuild itself is stuck.'),
      })
      .nullable(),
  })
  .meta({ id: 'Projection' });
export type ProjectionStatus = z.infer<typeof projectionSchema>;

export const skipBody = z.object({
  event: text(100).describe('The id of the event that it is stuck on, so that no other is skipped by mistake.'),
  reason: text(1000).describe('Kept in the log, for whoever asks later.'),
});
export type Skip = z.infer<typeof skipBody>;

export const MAX_DIFFERENCES = 1000;

const excerpt = z.string().nullable().describe('The value around where the two part, or null if it is absent.');

export const verificationSchema = z
  .object({
    name: z.string(),
    generation: z.int(),
    events: z.int().describe('How many were replayed.'),
    different: z.int().describe('How many documents differ.'),
    differences: z
      .array(
        z.object({
          id: z.string(),
          kind: z.enum(['missing', 'extra', 'changed']).describe('What the live document is, next to its replay.'),
          fields: z.array(z.object({ field: z.string(), live: excerpt, replayed: excerpt })),
        }),
      )
      .describe(`The first ${MAX_DIFFERENCES} of them.`),
  })
  .meta({ id: 'Verification' });
export type Verification = z.infer<typeof verificationSchema>;
