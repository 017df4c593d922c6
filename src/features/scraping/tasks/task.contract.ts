import { z } from 'zod';
import { atQuery } from '../../../platform/history/history.js';
import { flag, listOf, pageQuery, text, time } from '../../../platform/http/fields.js';
import { webUrl } from '../../../platform/outbound/requests/http-request.js';
import { type Content, contentSchema } from '../common/content.js';
import { screenshotOptions } from '../common/screenshot.js';
import { UNREADABLE_CODES } from '../common/unreadable.js';
import { PAGE_ERROR_CODES } from '../fetching/page-error.js';
import { ALL_STAGE_NAMES, STAGE_NAMES, type StageName, type StageResults, STAGES } from '../stages/stages.js';
import { languageTag } from '../stages/translation/translation-settings.js';
import { requestHeaders } from './request-headers.js';

export { STAGE_NAMES, type StageName };

const MAX_BATCH = 1000;

const address = text(8192).refine((url) => webUrl(url) !== undefined, 'must be an absolute http or https URL');

/** A stage that an entry may have. */
export const stageName = z.enum(STAGE_NAMES);
const anyStageName = z.enum(ALL_STAGE_NAMES);

/** What may be asked of any task. */
export const taskOptions = z.object({
  render: z
    .enum(['auto', 'always', 'never'])
    .default('auto')
    .describe('When to use the browser. `auto` does when the page is empty without its scripts.'),
  stages: listOf(anyStageName, 100)
    .optional()
    .describe('All but `screenshot` by default. `[]` gives the content alone.'),
  targetLanguage: languageTag.nullish().describe('For the translation. By default TRANSLATION_TARGET_LANGUAGE.'),
  headers: requestHeaders
    .optional()
    .describe("Such as `Cookie`. Sent to the page's own origin only, and in no answer."),
  wholePage: flag
    .optional()
    .describe('Keep all that the page shows, navigation included, and not only its main content.'),
  rawHtml: flag.optional().describe('Also keep the document as it was fetched or rendered, in `content.rawHtml`.'),
  screenshot: screenshotOptions.optional().describe('For the stage of that name.'),
  webhook: address.nullish().describe('Gets a signed POST when the task has completed or failed.'),
  webhookData: flag.optional().describe('The webhook also gets the results, as with `include=data`.'),
});
export type TaskOptions = z.output<typeof taskOptions>;

export const scrapeBody = z.object({
  url: address.describe('Credentials in it are sent to its own origin only, and are in no answer.'),
  ...taskOptions.shape,
});
export type ScrapeBody = z.output<typeof scrapeBody>;

const draftSource = z
  .string()
  .regex(/\S/, 'must not be empty')
  .refine((source) => source.isWellFormed(), 'must be valid Unicode');

const draft = z.object({
  html: draftSource.optional().describe('A document to read in place of a fetch. `url` then only resolves its links.'),
  text: draftSource.optional().describe('Plain text to read in place of a fetch.'),
});
export type Draft = z.output<typeof draft>;

export const pageOrDraftBody = scrapeBody
  .partial({ url: true })
  .extend(draft.shape)
  .refine(({ url, html, text }) => url ?? html ?? text, {
    path: ['url'],
    error: 'is required, unless html or text is sent',
  })
  .meta({ minProperties: 1 });
export type PageOrDraftBody = z.output<typeof pageOrDraftBody>;

export const batchBody = taskOptions.extend({
  urls: listOf(address, MAX_BATCH)
    .refine((urls) => urls.length > 0, 'must not be empty')
    .meta({ minItems: 1, description: 'Up to 1,000. Each becomes a task of its own.' }),
});
export type BatchBody = z.output<typeof batchBody>;

export const taskListQuery = pageQuery.extend({
  status: z.enum(['pending', 'in_progress', 'completed', 'failed']).optional(),
  url: address.optional().describe('Only the tasks that were asked to scrape this address.'),
});
export type TaskListQuery = z.output<typeof taskListQuery>;

export const taskQuery = atQuery.extend({
  include: z.enum(['data']).optional().describe('Also give the results themselves, in `data`.'),
});
export type TaskQuery = z.output<typeof taskQuery>;

const ERROR_CODES = [
  ...PAGE_ERROR_CODES,
  ...UNREADABLE_CODES,
  ...ALL_STAGE_NAMES.flatMap((name) => STAGES[name].errorCodes ?? []),
  'over_quota',
  'internal',
];

export const resultName = z.enum(['content', ...ALL_STAGE_NAMES]);
export type ResultName = z.output<typeof resultName>;

/** A result's name in OpenAPI: `SeoKeywords` for `seoKeywords`. */
export const schemaIdOf = (name: ResultName): string => name.replace(/^./, (first) => first.toUpperCase());

export const resultSchemas = Object.fromEntries(
  resultName.options.map((name) => [
    name,
    (name === 'content' ? contentSchema : STAGES[name].result).meta({ id: schemaIdOf(name) }),
  ]),
);

const errorSchema = z
  .object({
    stage: z.enum(['scrape', ...ALL_STAGE_NAMES]),
    code: z.enum(ERROR_CODES),
    message: z.string(),
  })
  .meta({ id: 'TaskError' });

const stageSchema = z
  .object({
    status: z.enum(['pending', 'in_progress', 'completed', 'failed', 'skipped']),
    reason: z.string().optional().describe('Why it was skipped or failed.'),
  })
  .meta({ id: 'StageStatus' });

const resultsSchema = z
  .object(Object.fromEntries(resultName.options.map((name) => [name, z.url().optional()])))
  .describe('The address of each result that exists.');

export const dataSchema = z
  .object(resultSchemas)
  .partial()
  .meta({ id: 'TaskData', description: 'Each result that exists.' });

const common = z.object({
  taskId: z.string(),
  url: z.string(),
  stages: z
    .object(Object.fromEntries(ALL_STAGE_NAMES.map((name) => [name, stageSchema.optional()])))
    .describe('Those that were asked for.'),
  results: resultsSchema,
  data: dataSchema.optional().describe('With `include=data`, or after `Prefer: wait`.'),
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

export type TaskView = Omit<z.infer<typeof common>, 'stages' | 'data'> & {
  stages: Partial<Record<StageName, z.infer<typeof stageSchema>>>;
  status: keyof typeof taskSchemas;
  error?: z.infer<typeof errorSchema>;
  data?: TaskData;
};

/** The results that exist, by name. */
export type TaskData = Partial<{ content: Content } & StageResults>;

/** A task with each result in place of its address. */
export type TaskWithResults = Omit<TaskView, 'results'> & { results: TaskData };
