import { Body, Controller, Header, Param, Query, Req, Res, StreamableFile } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Settings } from '../../../platform/config/settings.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery } from '../../../platform/http/fields.js';
import { type HistoryItem, historyPageSchema } from '../../../platform/history/history.js';
import { idempotencyKeyOf } from '../../../platform/http/idempotency.js';
import { publicUrl } from '../../../platform/http/origin.js';
import { Route } from '../../../platform/http/route.js';
import { preferredWait, waitSignal } from '../../../platform/http/waiting.js';
import type { Screenshot } from '../common/screenshot.js';
import { EraseTask, IssueWebhookSecret, RequestScrapes, RetryTask } from './task.commands.js';
import {
  type BatchBody,
  batchBody,
  type PageOrDraftBody,
  pageOrDraftBody,
  type TaskListQuery,
  taskListQuery,
  type TaskQuery,
  taskQuery,
  type TaskView,
} from '../tasks/task.contract.js';
import {
  acceptedSchema,
  batchSchema,
  MAX_WAIT_SECONDS,
  MayWait,
  ResultPaths,
  secretSchema,
  TakesIdempotencyKey,
  TaskExamples,
  taskSchema,
} from './task.openapi.js';
import { GetResult, GetTask, GetTaskHistory, ListTasks, WaitForTask } from './task.queries.js';
import { OVER_QUOTA } from '../../accounts/account/storage.contract.js';

/** The address of a draft that was sent without one. */
const NO_ADDRESS = 'about:blank';
const LOCATION = { Location: '`/scrape/{taskId}`' };
const MISSING = { 404: 'No such task of yours.' };
const KEY_REUSED = { 422: 'The `Idempotency-Key` was used for a different request.' };

@ApiTags('Scraping')
@Controller()
export class ScrapeController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly settings: Settings,
  ) {}

  @TakesIdempotencyKey
  @MayWait
  @Route('POST /scrape', {
    summary: 'Scrape a page, and put its content through the stages',
    status: 202,
    returns: acceptedSchema,
    headers: LOCATION,
    refusals: { 404: 'The task was erased during the wait.', ...KEY_REUSED, ...OVER_QUOTA },
  })
  scrape(
    @By() caller: Caller,
    @Body({ schema: pageOrDraftBody }) { url = NO_ADDRESS, ...options }: PageOrDraftBody,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ taskId: string } | TaskView> {
    return this.startAndAnswer(caller, reply, async () => {
      const { taskIds } = await this.batch(caller, { ...options, urls: [url] }, reply.request);
      return taskIds[0] as string;
    });
  }

  @TakesIdempotencyKey
  @Route('POST /scrape/batch', {
    summary: 'Scrape many pages',
    status: 202,
    returns: batchSchema,
    refusals: { ...KEY_REUSED, ...OVER_QUOTA },
  })
  async batch(
    @By() caller: Caller,
    @Body({ schema: batchBody }) body: BatchBody,
    @Req() request: FastifyRequest,
  ): Promise<{ taskIds: string[] }> {
    const key = idempotencyKeyOf(request);
    const origin = publicUrl(this.settings, request);
    return { taskIds: await this.commands.execute(new RequestScrapes(caller, body, origin, key)) };
  }

  @Route('GET /scrape', { summary: 'List your tasks, newest first', returns: pageOf(taskSchema) })
  list(
    @By() { actor }: Caller,
    @Query({ schema: taskListQuery }) query: TaskListQuery,
    @Req() request: FastifyRequest,
  ): Promise<Page<TaskView>> {
    return this.queries.execute(new ListTasks(actor, query, publicUrl(this.settings, request)));
  }

  @Route('GET /scrape/webhook-secret', { summary: 'The secret that signs your webhooks', returns: secretSchema })
  @Header('cache-control', 'no-store')
  async secret(@By() caller: Caller): Promise<{ secret: string }> {
    return { secret: await this.commands.execute(new IssueWebhookSecret(caller, false)) };
  }

  @Route('POST /scrape/webhook-secret', { summary: 'Replace your webhook secret, at once', returns: secretSchema })
  async replaceSecret(@By() caller: Caller): Promise<{ secret: string }> {
    return { secret: await this.commands.execute(new IssueWebhookSecret(caller, true)) };
  }

  @TaskExamples
  @Route('GET /scrape/:taskId', { summary: "A task's status and results", returns: taskSchema, refusals: MISSING })
  task(
    @By() { actor }: Caller,
    @Param('taskId') id: string,
    @Query({ schema: taskQuery }) query: TaskQuery,
    @Req() request: FastifyRequest,
  ): Promise<TaskView> {
    return this.queries.execute(new GetTask(actor, id, publicUrl(this.settings, request), query));
  }

  @ResultPaths
  @Route('GET /scrape/:taskId/results/:name', {
    summary: 'One stored result',
    status: 200,
    refusals: { 404: 'No such task of yours, or it does not have this result.' },
  })
  async result(@By() { actor }: Caller, @Param('taskId') id: string, @Param('name') name: string): Promise<object> {
    const result = await this.queries.execute(new GetResult(actor, id, name));
    if (name !== 'screenshot') return result;
    return new StreamableFile(Buffer.from((result as Screenshot).png, 'base64'), { type: 'image/png' });
  }

  @Route('GET /scrape/:taskId/history', {
    summary: "A task's events, oldest first",
    returns: historyPageSchema,
    refusals: MISSING,
  })
  history(
    @By() { actor }: Caller,
    @Param('taskId') id: string,
    @Query({ schema: pageQuery }) page: PageQuery,
  ): Promise<Page<HistoryItem>> {
    return this.queries.execute(new GetTaskHistory(actor, id, page));
  }

  @MayWait
  @Route('POST /scrape/:taskId/retry', {
    summary: 'Redo what failed; finished results stay',
    status: 202,
    returns: acceptedSchema,
    headers: LOCATION,
    refusals: { ...MISSING, 409: 'The task has not failed.', ...OVER_QUOTA },
  })
  retry(
    @By() caller: Caller,
    @Param('taskId') id: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ taskId: string } | TaskView> {
    return this.startAndAnswer(caller, reply, () => this.commands.execute(new RetryTask(caller, id)).then(() => id));
  }

  @Route('DELETE /scrape/:taskId', {
    summary: 'Cancel a task, and erase it with its results',
    refusals: { ...MISSING, 409: 'Its crawl has not read its links yet.' },
  })
  erase(@By() caller: Caller, @Param('taskId') id: string): Promise<void> {
    return this.commands.execute(new EraseTask(caller, id));
  }

  /** Answers 202, unless the request prefers to wait and the task ends in time. */
  private async startAndAnswer(
    { actor }: Caller,
    reply: FastifyReply,
    start: () => Promise<string>,
  ): Promise<{ taskId: string } | TaskView> {
    const seconds = Math.min(preferredWait(reply.request) ?? 0, MAX_WAIT_SECONDS);
    const taskId = await start();
    reply.header('location', `/scrape/${taskId}`);
    if (seconds === 0) return { taskId };
    const limit = { ms: seconds * 1000, signal: waitSignal(reply) };
    const task = await this.queries.execute(
      new WaitForTask(actor, taskId, publicUrl(this.settings, reply.request), limit),
    );
    reply.header('preference-applied', `wait=${seconds}`);
    if (!task.data) return { taskId };
    reply.status(200);
    return task;
  }
}
