import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import { entryId } from '../feeds/feed/feed.contract.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import type { TaskErased, TaskEvent } from '../scraping/tasks/task.events.js';

type Handled = Extract<TaskEvent, { type: 'ScrapeRequested' }> | TaskErased;

const PREFIX = 'entry-';

/** An entry has one task, named after it, so asking again or replaying the log fetches nothing twice. */
export function taskOf(entry: number): string {
  return PREFIX + entry;
}

export function entryOf(task: string): number | undefined {
  return task.startsWith(PREFIX) ? Number(task.slice(PREFIX.length)) : undefined;
}

/** The entries that have a task. An erased feed can no longer tell, and its tasks must go with it. */
@Injectable()
export class EntryTasksModel extends ReadModel<{ _id: number }, Handled> {
  readonly name = 'entry-tasks';
  readonly types = ['ScrapeRequested', 'TaskErased'] as const;
  protected override readonly begins = ['ScrapeRequested'] as const;
  protected readonly schema = new Schema<{ _id: number }>({ _id: Number });

  async inFeed(feed: number): Promise<number[]> {
    const _id = { $gt: entryId(feed, 0), $lt: entryId(feed + 1, 0) };
    return (await this.model()).distinct('_id', { _id, gone: { $exists: false } });
  }

  protected idsOf({ data }: Handled): number[] {
    const entry = entryOf(data.task);
    return entry === undefined ? [] : [entry];
  }

  protected evolve(before: unknown, { type }: Handled, _id: number): { _id: number } | undefined {
    return type === 'TaskErased' ? undefined : { _id };
  }
}
