import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { between, type Ranges, rangesOf } from '../../../platform/primitives/ranges.js';
import type { FeedErased, FeedRegistered } from '../feed/feed.events.js';
import { type FeedBlock, FeedBlocksModel } from './feed-blocks.js';
import { evolveRows, NO_ROWS, type TimelineEvent, type TimelineRows } from './timeline-block.js';
import { Timeline } from './timeline.js';

type Handled = TimelineEvent | FeedRegistered;

/** What lists need to put entries in order, without their bodies. */
@Injectable()
export class TimelinesModel extends FeedBlocksModel<TimelineRows, Handled, Timeline> {
  readonly name = 'timelines';
  override readonly version = 3;
  override readonly oldestReadableVersion = 3;
  readonly types = [
    'FeedRegistered',
    'EntryDiscovered',
    'EntryRevised',
    'EntriesPruned',
    'FeedCompacted',
    'FeedClockCorrected',
    'FeedErased',
  ] as const;
  protected readonly cacheBytes = 128 * 1024 * 1024;
  protected readonly schema = new Schema<FeedBlock & TimelineRows>({
    _id: String,
    feed: { type: Number, index: true },
    block: Number,
    seqs: [Number],
    sortKeys: [Number],
    times: [Number],
    positions: [Number],
    linkKeys: [Number],
    titleKeys: [Number],
    formerKeys: Object,
  });

  protected override beginsGroup({ type, data }: Recorded<Handled | FeedErased>): number | undefined {
    return type === 'FeedRegistered' ? data.feed : undefined;
  }

  protected override prefixOf({ type, data }: Recorded<Handled | FeedErased>): string | undefined {
    return type === 'FeedClockCorrected' || type === 'FeedCompacted' ? `${data.feed}:` : undefined;
  }

  protected entriesOf({ type, data }: Recorded<Handled>): Ranges {
    if (type === 'FeedCompacted') return rangesOf(data.placements.map(({ seq }) => seq));
    if (type === 'EntriesPruned') return data.entries;
    return 'seq' in data ? between(data.seq, data.seq) : [];
  }

  protected evolveBlock(
    block: TimelineRows | undefined,
    event: Recorded<TimelineEvent>,
    number: number,
  ): TimelineRows | undefined {
    const rows = evolveRows(block ?? NO_ROWS, event, number);
    return rows.seqs.length > 0 ? rows : undefined;
  }

  protected viewOf(blocks: TimelineRows[]): Timeline {
    return new Timeline(blocks);
  }

  protected sizeOf({ seqs, formerKeys = [] }: TimelineRows): number {
    return 800 + 56 * seqs.length + 80 * formerKeys.length;
  }
}
