import { applyDecorators } from '@nestjs/common';
import { ApiHeader, ApiParam, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { PathForEach } from '../../../platform/http/openapi/path-variants.js';
import { resultName, schemaIdOf, taskSchemas, type TaskView } from '../tasks/task.contract.js';

export const MAX_WAIT_SECONDS = 120;

const taskId = 't4f1c0a9b7e2d5c8a3b6e9d01';
const address = (name: string): string => `https://feedlog.example/scrape/${taskId}/results/${name}`;
const base = {
  taskId,
  url: 'https://news.example/articles/tides',
  createdAt: '2030-01-31T12:00:00.000Z',
  updatedAt: '2030-01-31T12:00:01.000Z',
};
const completed = { status: 'completed' } as const;
const refusal = 'The translation provider refused the API key.';

const EXAMPLES: Record<TaskView['status'], TaskView> = {
  pending: { ...base, status: 'pending', stages: { seoKeywords: { status: 'pending' } }, results: {} },
  in_progress: {
    ...base,
    status: 'in_progress',
    stages: { seoKeywords: completed, translation: { status: 'in_progress' } },
    results: { content: address('content'), seoKeywords: address('seoKeywords') },
  },
  completed: {
    ...base,
    status: 'completed',
    stages: {
      sentimentAnalysis: completed,
      translation: { status: 'skipped', reason: 'The page is already in the target language, English.' },
    },
    results: { content: address('content'), sentimentAnalysis: address('sentimentAnalysis') },
  },
  failed: {
    ...base,
    status: 'failed',
    stages: { seoKeywords: completed, translation: { status: 'failed', reason: refusal } },
    results: { content: address('content'), seoKeywords: address('seoKeywords') },
    error: { stage: 'translation', code: 'translation_unauthorized', message: refusal },
  },
};

const documented = (status: TaskView['status'], id: string): z.ZodObject =>
  taskSchemas[status].meta({ id, description: taskSchemas[status].description, examples: [EXAMPLES[status]] });

export const taskSchema = z
  .discriminatedUnion('status', [
    documented('pending', 'PendingTask'),
    documented('in_progress', 'TaskInProgress'),
    documented('completed', 'CompletedTask'),
    documented('failed', 'FailedTask'),
  ])
  .meta({ id: 'Task' });

export const acceptedSchema = z.object({ taskId: z.string() }).meta({ id: 'AcceptedTask' });
export const batchSchema = z
  .object({ taskIds: z.array(z.string()).describe('In the order of `urls`.') })
  .meta({ id: 'AcceptedBatch' });
export const secretSchema = z
  .object({ secret: z.string().describe('`whsec_`, and the key in base64.') })
  .meta({ id: 'WebhookSecret' });

export const TaskExamples = ApiResponse({
  status: 200,
  examples: Object.fromEntries(Object.entries(EXAMPLES).map(([status, value]) => [status, { summary: status, value }])),
});

export const TakesIdempotencyKey = ApiHeader({
  name: 'Idempotency-Key',
  required: false,
  description: 'Up to 255 characters. For 24 hours, the same request with the same key gives the same answer.',
});

export const MayWait = applyDecorators(
  ApiHeader({
    name: 'Prefer',
    required: false,
    description: `\`wait=SECONDS\` holds the answer until the task ends, for at most ${MAX_WAIT_SECONDS} seconds.`,
    schema: { type: 'string', example: 'wait=30' },
  }),
  ApiResponse({
    status: 200,
    description: 'With `Prefer: wait`: the task, which has completed or failed in time, with its `data`.',
    standardSchema: taskSchema,
  }),
);

const PNG = { 'image/png': { schema: { type: 'string', format: 'binary' } } };
const jsonResults = resultName.options.filter((name) => name !== 'screenshot');
/** The task's schema brings these components into the document. */
const refTo = (name: (typeof jsonResults)[number]): { $ref: string } => ({
  $ref: `#/components/schemas/${schemaIdOf(name)}`,
});

export const ResultPaths = applyDecorators(
  ApiParam({ name: 'name', enum: resultName.options }),
  ApiResponse({ status: 200, content: { 'application/json': { schema: { anyOf: jsonResults.map(refTo) } }, ...PNG } }),
  PathForEach('name', {
    ...Object.fromEntries(jsonResults.map((name) => [name, { 'application/json': { schema: refTo(name) } }])),
    screenshot: PNG,
  }),
);
