import { z } from 'zod';
import { pageOf, pageQuery, text, time } from '../../../platform/http/fields.js';
import { taskListQuery, taskSchemas } from '../../scraping/tasks/task.contract.js';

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

export const failingFeedsSchema = pageOf(failingFeedSchema).extend({ total: z.int().describe('On all pages.') });
export type FailingFeeds = z.infer<typeof failingFeedsSchema>;

export const tasksQuery = pageQuery.extend({
  status: taskListQuery.shape.status,
  q: text(2000).optional().describe("A task's id, or part of its address before the `?`, ignoring case."),
});
export type TasksQuery = z.output<typeof tasksQuery>;

export const managedTaskSchema = taskSchemas.failed
  .pick({ taskId: true, url: true, stages: true, error: true, createdAt: true, updatedAt: true })
  .partial({ error: true })
  .extend({ status: taskListQuery.shape.status.unwrap(), user: z.string(), username: z.string().nullable() });
export type ManagedTask = z.infer<typeof managedTaskSchema>;
