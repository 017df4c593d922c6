import { z } from 'zod';
import { pageOf, pageQuery, text } from '../../../platform/http/fields.js';
import { atQuery, historyItemSchema } from '../../../platform/history/history.js';

export const eventsQuery = pageQuery.extend({
  stream: text(500).optional().describe('One stream, such as `feed-1`. Only this filter uses an index.'),
  type: text(2000)
    .transform((types) => new Set(types.split(/\s*,\s*/)))
    .optional()
    .describe('One type, or several with commas between them.'),
  actor: text(100).optional().describe("A user's id, or `operator`."),
  correlationId: text(200).optional(),
  since: atQuery.shape.at.describe('An ISO 8601 time: only events at or after it.'),
  until: atQuery.shape.at.describe('An ISO 8601 time: only events at or before it.'),
  order: z.enum(['oldest', 'newest']).default('oldest').describe('Which come first.'),
});
export type EventsQuery = z.output<typeof eventsQuery>;

const loggedEventSchema = historyItemSchema.extend({
  id: z.string(),
  stream: z.string(),
  revision: z.int(),
  position: z.int().describe('Rises, with gaps, and means nothing in another log.'),
  actor: z.string().nullable().describe("A user's id, `operator`, or null for Feedlog's own work."),
  tokenId: z.string().optional().describe('The id of the API key or the login that the user called with.'),
  data: historyItemSchema.shape.data.describe('Less password hashes, token hashes, secrets and credentials.'),
  unreadable: z.string().optional().describe('Why this version cannot read the event. `data` is then empty.'),
});
export type LoggedEvent = z.infer<typeof loggedEventSchema>;

export const eventsPageSchema = pageOf(loggedEventSchema).extend({
  newer: z
    .string()
    .nullable()
    .describe('On the page with the newest events: a `cursor`, for `order=oldest`, to those that are appended later.'),
});
export type EventsPage = z.infer<typeof eventsPageSchema>;
