import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import { type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import { entriesFilter, entryId, splitEntryId } from '../feed/feed.contract.js';
import type { EntrySpared } from '../feed/feed.events.js';
import type { SparedEntriesErased } from '../feed/pruning.events.js';

type Handled = EntrySpared | SparedEntriesErased;

/** The entries that have a stream of their own. An erased feed can no longer tell, and those streams must go with it. */
@Injectable()
export class SparedEntriesModel extends ReadModel<{ _id: number }, Handled> {
  readonly name = 'spared-entries';
  readonly types = ['EntrySpared', 'SparedEntriesErased'] as const;
  protected readonly schema = new Schema<{ _id: number }>({ _id: Number });

  async inFeed(feed: number): Promise<Ranges> {
    const ids = await (await this.model()).distinct('_id', entriesFilter(feed));
    return rangesOf(ids.map((id) => splitEntryId(id).seq));
  }

  protected idsOf({ type, data }: Handled): number[] {
    return type === 'EntrySpared' ? [entryId(data.feed, data.seq)] : [];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'SparedEntriesErased' ? entriesFilter(data.feed, data.entries) : undefined;
  }

  protected evolve(before: unknown, event: Handled, _id: number): { _id: number } {
    return { _id };
  }
}
