import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { resultsOf, viewOf } from './task-view.js';
import type { ResultName, TaskWithResults } from './task.contract.js';
import { type TaskEvent, taskStream } from './task.events.js';
import { evolve, type Task, taskAggregate } from './task.js';

type ResultEvent = Extract<TaskEvent, { type: 'PageScraped' | 'ProcessingStageCompleted' }>;

/** Tasks and their results, straight from the log. Only `find` does not throw `StreamErased`. */
@Injectable()
export class Tasks {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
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

  async result(task: Task, name: ResultName): Promise<object | undefined> {
    const revision = new Map(resultsOf(task)).get(name);
    if (revision === undefined) return undefined;
    const { type, data } = await this.store.at<ResultEvent>(taskStream(task.request.task), revision);
    return type === 'PageScraped' ? data.content : data.result;
  }

  async results(task: Task, names: ResultName[]): Promise<TaskWithResults['results']> {
    const found = await Promise.all(names.map(async (name) => [name, await this.result(task, name)] as const));
    return Object.fromEntries(found);
  }

  async withResults(task: Task): Promise<TaskWithResults> {
    const names = resultsOf(task).map(([name]) => name);
    return { ...viewOf(task, ''), results: await this.results(task, names) };
  }
}
