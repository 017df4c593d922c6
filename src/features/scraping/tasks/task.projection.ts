import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { TaskErased, TaskEvent } from './task.events.js';
import { evolve, statusOf, type Task, type TaskStatus } from './task.js';

type Handled = TaskEvent | TaskErased | AccountErased;

export const NO_SUCH_TASK = 'taskId: you have no task with this id';

export interface TaskDoc {
  _id: string;
  user: string | null;
  /** Orders a user's list. */
  requested: Position;
  status: TaskStatus;
  /** Without its secrets. */
  task: Task;
}

/** The status of users' own tasks. Results stay in the log, where no size is too big. */
@Injectable()
export class TasksModel extends CachedReadModel<TaskDoc, Handled> {
  readonly name = 'tasks';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = [
    'ScrapeRequested',
    'ScrapeStarted',
    'PageScraped',
    'ScrapeFailed',
    'ProcessingStageStarted',
    'ProcessingStageCompleted',
    'ProcessingStageSkipped',
    'ProcessingStageFailed',
    'TaskRetried',
    'TaskErased',
    'AccountErased',
  ] as const;
  protected override readonly begins = ['ScrapeRequested'] as const;
  protected readonly cacheBytes = 8 * 1024 * 1024;
  protected readonly schema = new Schema<TaskDoc>({
    _id: String,
    user: String,
    requested: Number,
    status: String,
    task: Object,
  })
    .index({ requested: -1 })
    .index({ user: 1, requested: -1 })
    .index({ user: 1, 'task.request.url': 1, requested: -1 })
    .index({ user: 1, status: 1, requested: -1 });

  /** Throws the same `NotFound` for another user's task as for one that does not exist. */
  async owned(user: string, id: string): Promise<Task> {
    const doc = await this.find(id);
    if (doc?.user !== user) throw new NotFound(NO_SUCH_TASK);
    return doc.task;
  }

  protected idsOf({ type, data }: Handled): string[] {
    if (type === 'AccountErased') return [];
    return type === 'TaskErased' || data.subject === null ? [data.task] : [];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(before: TaskDoc | undefined, event: Recorded<Handled>, _id: string): TaskDoc | undefined {
    if (event.type === 'TaskErased' || event.type === 'AccountErased') return undefined;
    const task = evolve(before?.task, event);
    if (!task) return undefined;
    const request = { ...task.request, urlWithCredentials: null, webhook: null };
    delete request.headers;
    const requested = before?.requested ?? event.position;
    return { _id, user: request.user, requested, status: statusOf(task), task: { ...task, request } };
  }

  protected sizeOf({ task }: TaskDoc): number {
    return 1500 + task.request.url.length;
  }
}
