import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { WorkerPool } from '../../../platform/workers/worker-pool.js';
import type { Content } from '../common/content.js';
import { STORED_CONTENT, type StoredContent, unpackContent } from '../common/stored-content.js';
import { resultsOf, viewOf } from './task-view.js';
import type { ResultName, TaskData, TaskView, TaskWithResults } from './task.contract.js';
import { type TaskEvent, taskStream } from './task.events.js';
import { evolve, type Task, taskAggregate } from './task.js';

/** Unpacking this much HTML takes a few milliseconds. More goes to a worker thread. */
const MAX_INLINE_LENGTH = 200_000;

type RequestEvent = Extract<TaskEvent, { type: 'ScrapeRequested' }>;
type ResultEvent = Extract<TaskEvent, { type: 'PageScraped' | 'ProcessingStageCompleted' }>;

/** Tasks and their results, straight from the log. Only `find` does not throw `StreamErased`. */
@Injectable()
export class Tasks {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
    private readonly workers: WorkerPool,
  ) {}

  /** Gives the task as the decision left it. */
  async decide(id: string, cause: Cause, decision: (task: Task | undefined) => TaskEvent[]): Promise<Task | undefined> {
    const { events, result: before } = await this.aggregates.decide(taskAggregate, taskStream(id), cause, (task) => ({
      events: decision(task),
      result: task,
    }));
    return events.reduce(evolve, before);
  }

  find(id: string): Promise<Task | undefined> {
    return this.aggregates.read(taskAggregate, taskStream(id), (task) => task).catch(unlessErased);
  }

  async draftSource({ request, draftRevision = 0 }: Task): Promise<string> {
    const { data } = await this.store.at<RequestEvent>(taskStream(request.task), draftRevision);
    return data.draftSource ?? '';
  }

  async result(task: Task, name: ResultName): Promise<object | undefined> {
    const revision = new Map(resultsOf(task)).get(name);
    if (revision === undefined) return undefined;
    const { type, data } = await this.store.at<ResultEvent>(taskStream(task.request.task), revision);
    return type === 'PageScraped' ? this.unpacked(task, data.content) : data.result;
  }

  async results(task: Task, names: ResultName[]): Promise<TaskData> {
    const found = await Promise.all(names.map(async (name) => [name, await this.result(task, name)] as const));
    return Object.fromEntries(found);
  }

  async withResults(task: Task): Promise<TaskWithResults> {
    return { ...viewOf(task, ''), results: await this.allResults(task) };
  }

  async viewWithData(task: Task, origin: string): Promise<TaskView & { data: TaskData }> {
    return { ...viewOf(task, origin), data: await this.allResults(task) };
  }

  private allResults(task: Task): Promise<TaskData> {
    const names = resultsOf(task).map(([name]) => name);
    return this.results(task, names);
  }

  private async unpacked({ request }: Task, content: StoredContent): Promise<Content> {
    if (!('deltas' in content)) return content;
    if (content.html.length <= MAX_INLINE_LENGTH) return unpackContent(content);
    const call = { file: STORED_CONTENT, name: 'unpackContent', seconds: 30, owner: request.user ?? request.share };
    return this.workers.run<typeof unpackContent>(call, content);
  }
}
