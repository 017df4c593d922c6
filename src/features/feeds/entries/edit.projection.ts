import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedEdits } from '../feed/feed.contract.js';
import type { EntryProcessed, EntryRevised, FeedErased } from '../feed/feed.events.js';

type Handled = EntryRevised | EntryProcessed | FeedErased;

/** Finds the entries that were edited after a position. It ignores discoveries, which are most of the log. */
@Injectable()
export class EditsModel extends CachedReadModel<FeedEdits, Handled> {
  readonly name = 'edits';
  readonly types = ['EntryRevised', 'EntryProcessed', 'FeedErased'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema({ _id: Number, editedAt: Object, count: Number, latest: Object });

  protected idsOf({ data }: Handled): number[] {
    return [data.feed];
  }

  protected evolve(
    before: FeedEdits | undefined,
    { type, data, id, revision, position }: Recorded<Handled>,
    _id: number,
  ): FeedEdits | undefined {
    if (type === 'FeedErased') return undefined;
    const editedAt = before?.editedAt ?? {};
    const count = (before?.count ?? 0) + (data.seq in editedAt ? 0 : 1);
    editedAt[data.seq] = position;
    return { _id, editedAt, count, latest: { id, revision, position } };
  }

  protected sizeOf({ count }: FeedEdits): number {
    return 250 + 40 * count;
  }
}
