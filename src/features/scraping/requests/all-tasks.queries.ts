import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { viewOf } from '../tasks/task-view.js';
import type { TaskListQuery, TaskView } from '../tasks/task.contract.js';
import { TasksModel } from '../tasks/task.projection.js';

/** `position` orders the list. */
export type UsersTask = TaskView & { user: string; position: number };

/** For the operator: up to `limit` of all users' tasks that were requested before a position, newest first. */
export class ListAllTasks extends Query<UsersTask[]> {
  constructor(
    readonly filter: { status?: TaskListQuery['status']; q?: string },
    readonly before: number,
    readonly limit: number,
  ) {
    super();
  }
}

@QueryHandler(ListAllTasks)
export class ListAllTasksHandler implements IQueryHandler<ListAllTasks> {
  constructor(private readonly docs: TasksModel) {}

  async execute({ filter: { status, q }, before, limit }: ListAllTasks): Promise<UsersTask[]> {
    const model = await this.docs.model();
    const docs = await model
      .find({ requested: { $lt: before }, ...(status && { status }), ...(q && { $or: [{ _id: q }, addressHas(q)] }) })
      .sort({ requested: -1 })
      .limit(limit)
      .lean();
    return docs.flatMap(({ task, user, requested }) =>
      user ? { ...viewOf(task, ''), user, position: requested } : [],
    );
  }
}

/** An address's query may hold a token, which the operator is not shown, so a search must not confirm it either. */
function addressHas(text: string): { $expr: object } {
  const address = { $toLower: { $first: { $split: ['$task.request.url', '?'] } } };
  const part = { $literal: text.toLowerCase().replace(/(?<=.)\?.*/s, '') };
  return { $expr: { $gte: [{ $indexOfCP: [address, part] }, 0] } };
}
