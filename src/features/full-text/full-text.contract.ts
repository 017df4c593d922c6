import { z } from 'zod';
import { text } from '../../platform/http/fields.js';
import { webUrl } from '../../platform/outbound/requests/http-request.js';
import { MAX_NAME, stagesField } from '../reading/subscriptions/subscription.contract.js';
import { scrapeBody } from '../scraping/tasks/task.contract.js';

export const processBody = z
  .object({ stages: stagesField.nullish().describe('All of them by default. `[]` gives the full text alone.') })
  .default({});
export type ProcessBody = z.output<typeof processBody>;

export const saveBody = z.object({
  url: scrapeBody.shape.url
    .refine((url) => !webUrl(url)?.username && !webUrl(url)?.password, 'must hold no username or password')
    .describe("The page's address, without credentials."),
  title: text(MAX_NAME).nullish().describe("By default the page's own."),
  stages: stagesField.nullish().describe('None by default.'),
});
export type SaveBody = z.output<typeof saveBody>;

const TASK_PREFIX = 'entry-';

/** An entry has one task, named after it, so asking again or replaying the log fetches nothing twice. */
export function taskOf(entry: number): string {
  return TASK_PREFIX + entry;
}

export function entryOfTask(task: string): number | undefined {
  return task.startsWith(TASK_PREFIX) ? Number(task.slice(TASK_PREFIX.length)) : undefined;
}
