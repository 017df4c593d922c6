import { z } from 'zod';
import { flag, listOf, pageQuery, text, time } from '../../../platform/http/fields.js';
import { webUrl } from '../../../platform/outbound/requests/http-request.js';
import { type Content, contentSchema } from '../common/content.js';
import { PAGE_ERROR_CODES } from '../fetching/page-error.js';
import { STAGE_NAMES, type StageName, type StageResults, STAGES } from '../stages/stages.js';
import { languageTag } from '../stages/translation/translation-settings.js';

export { STAGE_NAMES, type StageName };

const MAX_BATCH = 1000;

const address = text(8192).refine((url) => webUrl(url) !== undefined, 'must be an absolute http or https URL');

export const stageName = z.enum(STAGE_NAMES);

export const scrapeBody = z.object({
  url: address.describe('Credentials in it are sent to its own origin only, and are in no answer.'),
  render: z
    .enum(['auto', 'always', 'never'])
    .default('auto')
    .describe('When to use the browser. `auto` does when the page is empty without its scripts.'),
  stages: listOf(stageName, 100).optional().describe('All by default. `[]` gives the content alone.'),
  targetLanguage: languageTag.nullish().describe('For the translation. By default TRANSLATION_TARGET_LANGUAGE.'),
  wholePage: flag
    .optional()
    .describe('Keep all that the page shows, navigation included, and not only its main content.'),
  rawHtml: flag.optional().describe('Also keep the document as it was fetched or rendered, in `content.rawHtml`.'),
  webhook: address.nullish().describe('Gets a signed POST when the task has completed or failed.'),
});
export type ScrapeBody = z.output<typeof scrapeBody>;

export const batchBody = scrapeBody.omit({ url: true }).extend({
  urls: listOf(address, MAX_BATCH)
    .refine((urls) => urls.length > 0, 'must not be empty')
    .meta({ minItems: 1, description: 'Up to 1,000. Each becomes a task of its own.' }),
});
export type BatchBody = z.output<typeof batchBody>;

export const taskListQuery = pageQuery.extend({
  status: z.enum(['pending', 'in_progress', 'completed', 'failed']).optional(),
});
export type TaskListQuery = z.output<typeof taskListQuery>;

const ERROR_CODES = [
  // A busy host only makes a task wait.
  ...PAGE_ERROR_CODES.filter((code) => code !== 'host_busy'),
  'too_complex',
  ...STAGE_NAMES.flatMap((name) => STAGES[name].errorCodes ?? []),
  'over_quota',
  'internal',
];

export const resultName = z.enum(['content', ...STAGE_NAMES]);
export type ResultName = z.output<typeof resultName>;
export const resultSchema = z.union([contentSchema, ...STAGE_NAMES.map((name) => STAGES[name].result)]);

const errorSchema = z.object({
  stage: z.enum(['scrape', ...STAGE_NAMES]),
  code: z.enum(ERROR_CODES),
  message: z.string(),
});

const stageSchema = z.object({
  status: z.enum(['pending', 'in_progress', 'completed', 'failed', 'skipped']),
  reason: z.string().optional().describe('Why it was skipped or failed.'),
});

const resultsSchema = z
  .object(Object.fromEntries(resultName.options.map((name) => [name, z.url().optional()])))
  .describe('The address of each result that exists.');

const common = z.object({
  taskId: z.string(),
  url: z.string(),
  stages: z.partialRecord(stageName, stageSchema).describe('Those that were asked for.'),
  results: resultsSchema,
  createdAt: time,
  updatedAt: time,
});

export const taskSchemas = {
  pending: common.extend({ status: z.enum(['pending']) }).describe('Accepted, and no worker has started.'),
  in_progress: common.extend({ status: z.enum(['in_progress']) }).describe('Started, and a step has yet to end.'),
  completed: common
    .extend({ status: z.enum(['completed']), results: resultsSchema.extend({ content: z.url() }) })
    .describe('The page was scraped, and every stage completed or was skipped.'),
  failed: common
    .extend({ status: z.enum(['failed']), error: errorSchema })
    .describe('The scrape or a stage failed for good. Finished results stay.'),
};

export type TaskView = z.infer<typeof common> & {
  status: keyof typeof taskSchemas;
  error?: z.infer<typeof errorSchema>;
  data?: TaskData;
};

/** The results that exist, by name. */
export type TaskData = Partial<{ content: Content } & StageResults>;

/** A task with each result in place of its address. */
export type TaskWithResults = Omit<TaskView, 'results'> & { results: TaskData };
