import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { PageMetadata } from '../common/content.js';
import { viewOf } from '../tasks/task-view.js';
import type { TaskView } from '../tasks/task.contract.js';
import { type TaskEvent, taskStream } from '../tasks/task.events.js';
import { Tasks } from '../tasks/tasks.js';

/** Any task, straight from the log and without the addresses of its results. Undefined if it is missing or erased. */
export class GetTaskState extends Query<TaskView | undefined> {
  constructor(
    readonly task: string,
    readonly include?: 'data',
  ) {
    super();
  }
}

@QueryHandler(GetTaskState)
export class GetTaskStateHandler implements IQueryHandler<GetTaskState> {
  constructor(private readonly tasks: Tasks) {}

  async execute({ task: id, include }: GetTaskState): Promise<TaskView | undefined> {
    const task = await this.tasks.find(id);
    return task && (include ? this.tasks.viewWithData(task, '') : viewOf(task, ''));
  }
}

export interface PageLinks {
  /** Where the redirects ended. */
  url: string;
  links: PageMetadata['links'];
}

/** The links of a task's page, without the cost of unpacking its text. Undefined unless it was scraped. */
export class GetPageLinks extends Query<PageLinks | undefined> {
  constructor(readonly task: string) {
    super();
  }
}

@QueryHandler(GetPageLinks)
export class GetPageLinksHandler implements IQueryHandler<GetPageLinks> {
  constructor(
    private readonly tasks: Tasks,
    private readonly store: EventStore,
  ) {}

  async execute({ task }: GetPageLinks): Promise<PageLinks | undefined> {
    const revision = (await this.tasks.find(task))?.steps.scrape.revision;
    if (revision === undefined) return undefined;
    const scraped = this.store.at<Extract<TaskEvent, { type: 'PageScraped' }>>(taskStream(task), revision);
    const content = (await scraped.catch(unlessErased))?.data.content;
    return content && { url: content.url, links: content.metadata?.links ?? [] };
  }
}
