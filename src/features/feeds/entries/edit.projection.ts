import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedEdits } from '../feed/feed.contract.js';
import type { EntryProcessed, EntryRevised, EntrySpared, FeedErased } from '../feed/feed.events.js';
import { type EntriesRemoved, isRemoval, REMOVAL_TYPES, removedBy } from '../feed/pruning.events.js';
import { includes } from '../../../platform/primitives/ranges.js';

type Handled = EntryRevised | EntryProcessed | EntrySpared | EntriesRemoved | FeedErased;

/** Finds the entries that were edited after a position. It ignores discoveries, which are most of the log. */
@Injectable()
export class EditsModel extends CachedReadModel<FeedEdits, Handled> {
  readonly name = 'edits';
  readonly types = ['EntryRevised', 'EntryProcessed', 'EntrySpared', ...REMOVAL_TYPES, 'FeedErased'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema({ _id: Number, editedAt: Object, count: Number, latest: Object });

  protected idsOf({ data }: Handled): number[] {
    return [data.feed];
  }

  protected evolve(before: FeedEdits | undefined, event: Recorded<Handled>, _id: number): FeedEdits | undefined {
    if (isRemoval(event)) return before && withoutRemoved(before, event);
    const { type, data, id, revision, position } = event;
    if (type === 'FeedErased') return undefined;
    const editedAt = before?.editedAt ?? {};
    const count = (before?.count ?? 0) + (data.seq in editedAt ? 0 : 1);
    editedAt[data.seq] = position;
    if (type !== 'EntrySpared') return { _id, editedAt, count, latest: { id, revision, position } };
    // The original's position is lost, so sparing counts as an edit: a client that lacks the entry then still gets it.
    const { original } = data;
    return {
      _id,
      editedAt,
      count,
      latest: before?.latest ?? { id: original.id, revision: original.revision, position: 0 },
    };
  }

  protected sizeOf({ count }: FeedEdits): number {
    return 250 + 40 * count;
  }
}

function withoutRemoved(edits: FeedEdits, event: Recorded<EntriesRemoved>): FeedEdits | undefined {
  const { type, id, revision, position } = event;
  const remaining = Object.entries(edits.editedAt).filter(([seq]) => !includes(removedBy(event), Number(seq)));
  if (remaining.length === 0) return undefined;
  const latest = type === 'SparedEntriesErased' ? edits.latest : { id, revision, position };
  return { _id: edits._id, editedAt: Object.fromEntries(remaining), count: remaining.length, latest };
}
