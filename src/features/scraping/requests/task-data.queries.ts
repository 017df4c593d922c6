import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import type { TaskWithResults } from '../tasks/task.contract.js';
import { type TaskDoc, TasksModel } from '../tasks/task.projection.js';
import { Tasks } from '../tasks/tasks.js';

const EXPORT_PAGE = 500;

/** Any task, whoever it belongs to. Undefined if it is missing or erased. */
export class GetTaskWithResults extends Query<TaskWithResults | undefined> {
  constructor(readonly task: string) {
    super();
  }
}

@QueryHandler(GetTaskWithResults)
export class GetTaskWithResultsHandler implements IQueryHandler<GetTaskWithResults> {
  constructor(private readonly tasks: Tasks) {}

  async execute({ task: id }: GetTaskWithResults): Promise<TaskWithResults | undefined> {
    const task = await this.tasks.find(id);
    return task && this.tasks.withResults(task).catch(unlessErased);
  }
}

/** A user's tasks, oldest first. Each one's results are read only when it is taken. */
export class ExportTasks extends Query<AsyncIterable<TaskWithResults>> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportTasks)
export class ExportTasksHandler implements IQueryHandler<ExportTasks> {
  constructor(
    private readonly docs: TasksModel,
    private readonly tasks: Tasks,
  ) {}

  execute({ user }: ExportTasks): Promise<AsyncIterable<TaskWithResults>> {
    return Promise.resolve(this.all(user));
  }

  /** In pages, since a slow download can outlast a cursor, or a generation of the read model. */
  private async *all(user: string): AsyncGenerator<TaskWithResults> {
    for (let after: number | undefined = 0; after !== undefined;) {
      const model = await this.docs.model();
      const docs: TaskDoc[] = await model
        .find({ user, requested: { $gt: after } })
        .sort({ requested: 1 })
        .limit(EXPORT_PAGE)
        .lean();
      for (const { task } of docs) {
        const whole = await this.tasks.withResults(task).catch(unlessErased);
        if (whole) yield whole;
      }
      after = docs[EXPORT_PAGE - 1]?.requested;
    }
  }
}
