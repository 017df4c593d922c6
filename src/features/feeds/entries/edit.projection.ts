import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Position } from '../../../platform/event-log/event-log.js';
import type { EventRef, Recorded } from '../../../platform/event-log/event.js';
import { between, includes, type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import type { FeedEdits } from '../feed/feed.contract.js';
import type { EntryProcessed, EntryRevised, EntrySpared, FeedErased } from '../feed/feed.events.js';
import { type EntriesRemoved, isRemoval, REMOVAL_TYPES, removedBy } from '../feed/pruning.events.js';
import { FeedBlocksModel } from '../timeline/feed-blocks.js';

type Handled = EntryRevised | EntryProcessed | EntrySpared | EntriesRemoved;

interface EditBlock {
  /** Each a sequence, and the position of that entry's last edit. Ascending. */
  edits: [seq: number, position: Position][];
  /** The last event of the feed's stream that changed the block. */
  latest: EventRef;
}

/** Finds the entries that were edited after a position. It ignores discoveries, which are most of the log. */
@Injectable()
export class EditsModel extends FeedBlocksModel<EditBlock, Handled, FeedEdits> {
  readonly name = 'edits';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = ['EntryRevised', 'EntryProcessed', 'EntrySpared', ...REMOVAL_TYPES, 'FeedErased'] as const;
  protected readonly cacheBytes = 32 * 1024 * 1024;
  protected readonly schema = new Schema({
    _id: String,
    feed: { type: Number, index: true },
    block: Number,
    edits: Array,
    latest: Object,
  });

  protected entriesOf({ data }: Recorded<Handled>): Ranges {
    return 'seq' in data ? between(data.seq, data.seq) : 'entries' in data ? data.entries : [];
  }

  protected override prefixOf({ type, data }: Recorded<Handled | FeedErased>): string | undefined {
    return type === 'FeedCompacted' ? `${data.feed}:` : undefined;
  }

  protected evolveBlock(before: EditBlock | undefined, event: Recorded<Handled>): EditBlock | undefined {
    if (isRemoval(event)) return before && withoutRemoved(before, event);
    const { type, data, id, revision, position } = event;
    const edits = (before?.edits ?? []).filter(([seq]) => seq !== data.seq);
    edits.push([data.seq, position]);
    edits.sort((a, b) => a[0] - b[0]);
    if (type !== 'EntrySpared') return { edits, latest: { id, revision, position } };
    // A spared entry (one that retention kept) loses its position, so it counts as edited: a client that lacks it then
    // gets it.
    const { original } = data;
    return { edits, latest: before?.latest ?? { id: original.id, revision: original.revision, position: 0 } };
  }

  protected viewOf(blocks: EditBlock[]): FeedEdits {
    const latest = blocks.reduce<EventRef | undefined>(
      (last, block) => (last && last.position >= block.latest.position ? last : block.latest),
      undefined,
    );
    const editedBetween = (since: Position, until: Position): Ranges =>
      rangesOf(
        blocks
          .filter((block) => block.latest.position > since)
          .flatMap(({ edits }) => edits.filter(([, at]) => at > since && at <= until).map(([seq]) => seq)),
      );
    return { latest, editedBetween };
  }

  protected sizeOf({ edits }: EditBlock): number {
    return 400 + 64 * edits.length;
  }
}

function withoutRemoved(block: EditBlock, event: Recorded<EntriesRemoved>): EditBlock | undefined {
  const { type, id, revision, position } = event;
  const edits = block.edits.filter(([seq]) => !includes(removedBy(event), seq));
  const latest = type === 'SparedEntriesErased' ? block.latest : { id, revision, position };
  return edits.length > 0 ? { edits, latest } : undefined;
}
