import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { replay } from '../../../platform/event-log/aggregates/replay.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../../platform/http/fields.js';
import { History, type HistoryItem } from '../../../platform/history/history.js';
import { takeCredentials } from '../../../platform/outbound/requests/http-request.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { viewOf } from '../tasks/task-view.js';
import { resultName, type TaskListQuery, type TaskView } from '../tasks/task.contract.js';
import { taskStream } from '../tasks/task.events.js';
import { TaskEndings } from '../tasks/task-endings.js';
import { isUnfinished, taskAggregate } from '../tasks/task.js';
import { NO_SUCH_TASK, TasksModel } from '../tasks/task.projection.js';
import { Tasks } from '../tasks/tasks.js';

/** As it is, or as it was `at` a time. With `include: 'data'`, it has its results. */
export class GetTask extends Query<TaskView> {
  constructor(
    readonly user: string,
    readonly task: string,
    readonly origin: string,
    readonly options: { at?: Date; include?: 'data' } = {},
  ) {
    super();
  }
}

@QueryHandler(GetTask)
export class GetTaskHandler implements IQueryHandler<GetTask> {
  constructor(
    private readonly docs: TasksModel,
    private readonly store: EventStore,
    private readonly tasks: Tasks,
  ) {}

  async execute({ user, task: id, origin, options: { at, include } }: GetTask): Promise<TaskView> {
    const now = await this.docs.owned(user, id);
    const task = at ? await replay(this.store, taskAggregate, taskStream(id), at) : now;
    if (!task) throw new NotFound('at: the task had not been requested by then');
    return include ? this.tasks.viewWithData(task, origin) : viewOf(task, origin);
  }
}

/**
 * Gives a task once it has completed or failed, with its `data`. After `ms`, or when `signal` aborts, it gives the task as
 * it stands, without `data`. Throws `NotFound` if the task is another user's, or is erased meanwhile.
 */
export class WaitForTask extends Query<TaskView> {
  constructor(
    readonly user: string,
    readonly task: string,
    readonly origin: string,
    readonly limit: { ms: number; signal: AbortSignal },
  ) {
    super();
  }
}

@QueryHandler(WaitForTask)
export class WaitForTaskHandler implements IQueryHandler<WaitForTask> {
  constructor(
    private readonly tasks: Tasks,
    private readonly endings: TaskEndings,
  ) {}

  async execute({ user, task: id, origin, limit: { ms, signal } }: WaitForTask): Promise<TaskView> {
    const isOwn = (await this.tasks.find(id))?.request.user === user;
    const task = isOwn ? await this.endings.wait(id, ms, signal) : undefined;
    if (!task) throw new NotFound(NO_SUCH_TASK);
    return isUnfinished(task) ? viewOf(task, origin) : this.tasks.viewWithData(task, origin);
  }
}

export class GetResult extends Query<object> {
  constructor(
    readonly user: string,
    readonly task: string,
    readonly name: string,
  ) {
    super();
  }
}

@QueryHandler(GetResult)
export class GetResultHandler implements IQueryHandler<GetResult> {
  constructor(
    private readonly docs: TasksModel,
    private readonly tasks: Tasks,
  ) {}

  async execute({ user, task: id, name: given }: GetResult): Promise<object> {
    const task = await this.docs.owned(user, id);
    const name = resultName.safeParse(given).data;
    if (!name) throw new NotFound(`name: must be one of ${resultName.options.join(', ')}`);
    const result = await this.tasks.result(task, name);
    if (result) return result;
    const status = name === 'content' ? task.steps.scrape.status : viewOf(task, '').stages[name]?.status;
    throw new NotFound(`name: the task has no ${name}, whose step ${status ? `is ${status}` : 'was not asked for'}`);
  }
}

/** Newest first. */
export class ListTasks extends Query<Page<TaskView>> {
  constructor(
    readonly user: string,
    readonly query: TaskListQuery,
    readonly origin: string,
  ) {
    super();
  }
}

@QueryHandler(ListTasks)
export class ListTasksHandler implements IQueryHandler<ListTasks> {
  constructor(private readonly docs: TasksModel) {}

  async execute({ user, query: { status, url, limit, cursor }, origin }: ListTasks): Promise<Page<TaskView>> {
    const before = cursor ? decodeToken('cursor', z.number(), cursor) : Infinity;
    const model = await this.docs.model();
    const docs = await model
      .find({
        user,
        ...(status && { status }),
        ...(url && { 'task.request.url': { $in: spellingsOf(url) } }),
        requested: { $lt: before },
      })
      .sort({ requested: -1 })
      .limit(limit + 1)
      .lean();
    return {
      items: docs.slice(0, limit).map(({ task }) => viewOf(task, origin)),
      next: docs.length > limit ? encodeToken(docs[limit - 1]?.requested) : null,
    };
  }
}

/** A task keeps its address as it was typed, less any credentials. */
function spellingsOf(given: string): string[] {
  const url = new URL(given);
  takeCredentials(url);
  return [given, url.href, ...(url.href === `${url.origin}/` ? [url.origin] : [])];
}

export class GetTaskHistory extends Query<Page<HistoryItem>> {
  constructor(
    readonly user: string,
    readonly task: string,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(GetTaskHistory)
export class GetTaskHistoryHandler implements IQueryHandler<GetTaskHistory> {
  constructor(
    private readonly docs: TasksModel,
    private readonly history: History,
  ) {}

  async execute({ user, task, page }: GetTaskHistory): Promise<Page<HistoryItem>> {
    await this.docs.owned(user, task);
    return this.history.page([{ stream: taskStream(task) }], page);
  }
}
