import type { mongo } from 'mongoose';
import type { Event, Recorded } from '../../../platform/event-log/event.js';
import { blocksOf, type Ranges } from '../../../platform/primitives/ranges.js';
import { CachedReadModel, type Group } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedErased } from '../feed/feed.events.js';

/** Each new entry and each edit rewrites one block, so a block is small. */
const BLOCK_SEQUENCES = 128;

export function blockOf(seq: number): number {
  return Math.floor(seq / BLOCK_SEQUENCES);
}

export interface FeedBlock {
  /** `FEED:BLOCK`. */
  _id: string;
  feed: number;
  block: number;
}

type OfFeed = Event<string, { feed: number }>;

/**
 * A read model with something for each of a feed's entries, in a document for each block of sequences. A feed's blocks
 * are loaded together, and queries get a `View` of them, which is made again after one changes.
 */
export abstract class FeedBlocksModel<
  Fields extends object,
  E extends OfFeed,
  View extends object,
> extends CachedReadModel<FeedBlock & Fields, E | FeedErased> {
  private readonly views = new WeakMap<Group<FeedBlock & Fields>, View>();

  /** The entries whose blocks an event changes, beside those that `prefixOf` names. */
  protected abstract entriesOf(event: Recorded<E>): Ranges;

  /** Gives undefined for a block that holds nothing. */
  protected abstract evolveBlock(block: Fields | undefined, event: Recorded<E>, number: number): Fields | undefined;

  /** `blocks` are in ascending order. */
  protected abstract viewOf(blocks: Fields[]): View;

  /** In the order asked. */
  async ofFeeds(feeds: readonly number[]): Promise<View[]> {
    return (await this.groups(feeds)).map((group) => {
      let view = this.views.get(group);
      if (!view) this.views.set(group, (view = this.viewOf([...group.values()].sort((a, b) => a.block - b.block))));
      return view;
    });
  }

  protected override changed(group: Group<FeedBlock & Fields>): void {
    this.views.delete(group);
  }

  protected idsOf(event: Recorded<E | FeedErased>): (FeedBlock & Fields)['_id'][] {
    const blocks = event.type === 'FeedErased' ? [] : blocksOf(this.entriesOf(event as Recorded<E>), BLOCK_SEQUENCES);
    return blocks.map((block) => `${event.data.feed}:${block}` as (FeedBlock & Fields)['_id']);
  }

  protected evolve(
    before: (FeedBlock & Fields) | undefined,
    event: Recorded<E | FeedErased>,
    _id: string,
  ): (FeedBlock & Fields) | undefined {
    const block = Number(_id.split(':')[1]);
    const fields = this.evolveBlock(before, event as Recorded<E>, block);
    return fields && Object.assign({ _id, feed: event.data.feed, block }, fields);
  }

  protected override removes({ type, data }: Recorded<E | FeedErased>): mongo.Document | undefined {
    return type === 'FeedErased' ? { feed: data.feed } : undefined;
  }

  protected override keyOf(id: string): number {
    return parseInt(id, 10);
  }

  protected override filterOf(feeds: number[]): mongo.Document {
    return { feed: { $in: feeds } };
  }
}
