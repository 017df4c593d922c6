import { z } from 'zod';
import { pageQuery, text, time } from '../../../platform/http/fields.js';

const jobState = z.enum(['waiting', 'running', 'parked']);
export type JobState = z.infer<typeof jobState>;

export const jobsQuery = pageQuery.extend({ state: jobState.optional(), kind: text(100).optional() });
export type JobsQuery = z.output<typeof jobsQuery>;

export const jobSchema = z.object({
  id: z.string(),
  kind: z.string(),
  state: jobState.describe("A parked job is out of attempts, and waits for the operator's retry."),
  owner: z.string().describe('Whose share of the slots it uses.'),
  attempts: z.int(),
  queuedAt: time,
  dueAt: time.nullable().describe('When a waiting job may start.'),
  error: z.string().nullable().describe('Why its latest attempt failed.'),
  correlationId: z.string(),
});
export type JobView = z.infer<typeof jobSchema>;

export const failingFeedSchema = z.object({
  id: z.int().describe('Its events are in the stream `feed-ID`.'),
  url: z.string(),
  title: z.string().nullable(),
  subscribers: z.int(),
  error: z.string().nullable(),
  failures: z.int().describe('How many polls in a row have failed.'),
  failingSince: time.nullable(),
  lastFetchedAt: time.nullable(),
  nextFetchAt: time.nullable().describe('Null for a feed that is gone.'),
});
export type FailingFeed = z.infer<typeof failingFeedSchema>;
