import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { replay } from '../../../platform/event-log/aggregates/replay.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../../platform/http/fields.js';
import { History, type HistoryItem } from '../../../platform/history/history.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { viewOf } from '../tasks/task-view.js';
import { resultName, type TaskListQuery, type TaskView } from '../tasks/task.contract.js';
import { taskStream } from '../tasks/task.events.js';
import { taskAggregate } from '../tasks/task.js';
import { TasksModel } from '../tasks/task.projection.js';
import { Tasks } from '../tasks/tasks.js';

/** As it is, or as it was `at` a time. */
export class GetTask extends Query<TaskView> {
  constructor(
    readonly user: string,
    readonly task: string,
    readonly origin: string,
    readonly at?: Date,
  ) {
    super();
  }
}

@QueryHandler(GetTask)
export class GetTaskHandler implements IQueryHandler<GetTask> {
  constructor(
    private readonly docs: TasksModel,
    private readonly store: EventStore,
  ) {}

  async execute({ user, task: id, origin, at }: GetTask): Promise<TaskView> {
    const now = await this.docs.owned(user, id);
    const task = at ? await replay(this.store, taskAggregate, taskStream(id), at) : now;
    if (!task) throw new NotFound('at: the task had not been requested by then');
    return viewOf(task, origin);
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

  async execute({ user, query: { status, limit, cursor }, origin }: ListTasks): Promise<Page<TaskView>> {
    const before = cursor ? decodeToken('cursor', z.number(), cursor) : Infinity;
    const model = await this.docs.model();
    const docs = await model
      .find({ user, ...(status && { status }), requested: { $lt: before } })
      .sort({ requested: -1 })
      .limit(limit + 1)
      .lean();
    return {
      items: docs.slice(0, limit).map(({ task }) => viewOf(task, origin)),
      next: docs.length > limit ? encodeToken(docs[limit - 1]?.requested) : null,
    };
  }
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
