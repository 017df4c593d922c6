import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Ranges } from '../../platform/primitives/ranges.js';
import { entriesFilter } from '../feeds/feed/feed.contract.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import type { TaskErased, TaskEvent } from '../scraping/tasks/task.events.js';
import { entryOfTask } from './full-text.contract.js';

type Handled = Extract<TaskEvent, { type: 'ScrapeRequested' }> | TaskErased;

/** The entries that have a task. An erased feed can no longer tell, and its tasks must go with it. */
@Injectable()
export class EntryTasksModel extends ReadModel<{ _id: number }, Handled> {
  readonly name = 'entry-tasks';
  readonly types = ['ScrapeRequested', 'TaskErased'] as const;
  protected override readonly begins = ['ScrapeRequested'] as const;
  protected readonly schema = new Schema<{ _id: number }>({ _id: Number });

  async inFeed(feed: number, among?: Ranges): Promise<number[]> {
    return (await this.model()).distinct('_id', entriesFilter(feed, among));
  }

  protected idsOf({ data }: Handled): number[] {
    const entry = entryOfTask(data.task);
    return entry === undefined ? [] : [entry];
  }

  protected evolve(before: unknown, { type }: Handled, _id: number): { _id: number } | undefined {
    return type === 'TaskErased' ? undefined : { _id };
  }
}
