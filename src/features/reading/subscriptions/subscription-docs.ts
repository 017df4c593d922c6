import type { FormerNames } from '../../../platform/primitives/former-names.js';
import { countWhile } from '../../../platform/primitives/ranges.js';
import type { Group } from '../../../platform/projections/read-models/cached-read-model.js';
import { bytesOf, type Subscription } from '../reader/subscription.js';
import type { Starts } from './starts.js';
import { assemble, type FlagBlock, type Header, keepsAny } from './subscription-parts.js';
import type { UserDoc } from './user-read-model.js';

interface Added extends UserDoc, Starts {
  /** Earlier values of `ownName`. */
  formerNames: FormerNames;
}

/** A subscription as queries get it. */
export type SubscriptionDoc = Subscription & Added;

/** Its id is `USER:FEED`. */
export type HeaderDoc = Header & Added;
/** Its id is `USER:FEED:BLOCK`. */
export interface BlockDoc extends UserDoc {
  feed: number;
  block: number;
  /** The `FlagBlock` as JSON, which takes a ninth of the memory of its arrays. Missing in a document of version 4. */
  json?: string;
  /** Whether it has more than read marks, for filters. */
  keeps: boolean;
}
export type PartDoc = HeaderDoc | BlockDoc;

export function packBlock(flags: FlagBlock): Pick<BlockDoc, 'block' | 'json' | 'keeps'> {
  return { block: flags.block, json: JSON.stringify(flags), keeps: keepsAny(flags) };
}

/** A document of version 4 has the fields of a `FlagBlock` itself. */
export function unpackBlock(doc: BlockDoc): FlagBlock {
  return (doc.json === undefined ? doc : JSON.parse(doc.json)) as FlagBlock;
}

export function partId(user: string, feed: number, block?: number | ''): string {
  return block === undefined ? `${user}:${feed}` : `${user}:${feed}:${block}`;
}

export function splitPartId(id: string): { feed: number; block?: number } {
  const [, feed, block] = id.split(':');
  return { feed: Number(feed), block: block === undefined ? undefined : Number(block) };
}

interface Parts {
  header?: HeaderDoc;
  /** In ascending order. */
  blocks: FlagBlock[];
}

/** One user's subscriptions, assembled from their parts. Only those with a changed part are assembled again. */
export class AssembledSubscriptions {
  private readonly byFeed = new Map<number, SubscriptionDoc>();
  private readonly parts = new Map<number, Parts>();
  private readonly changedIds = new Set<string>();
  /** Roughly, as of the last call of `current`. */
  bytes = 0;

  constructor(private readonly docs: Group<PartDoc>) {
    for (const doc of docs.values()) this.replacePart(doc.feed, 'block' in doc ? doc.block : undefined, doc);
    for (const feed of this.parts.keys()) this.assemble(feed);
  }

  noteChange(id: string): void {
    this.changedIds.add(id);
  }

  /** By feed number. */
  current(): ReadonlyMap<number, SubscriptionDoc> {
    if (this.changedIds.size === 0) return this.byFeed;
    const feeds = new Set<number>();
    for (const id of this.changedIds) {
      const { feed, block } = splitPartId(id);
      this.replacePart(feed, block, this.docs.get(id));
      feeds.add(feed);
    }
    this.changedIds.clear();
    for (const feed of feeds) this.assemble(feed);
    return this.byFeed;
  }

  private replacePart(feed: number, block: number | undefined, doc: PartDoc | undefined): void {
    const parts = this.parts.get(feed) ?? { header: undefined, blocks: [] };
    this.parts.set(feed, parts);
    if (block === undefined) parts.header = doc as HeaderDoc | undefined;
    else {
      const { blocks } = parts;
      const at = countWhile(blocks.length, (index) => (blocks[index] as FlagBlock).block < block);
      blocks.splice(at, blocks[at]?.block === block ? 1 : 0, ...(doc ? [unpackBlock(doc as BlockDoc)] : []));
    }
  }

  private assemble(feed: number): void {
    const { header, blocks } = this.parts.get(feed) as Parts;
    const entries = header && assemble(header, blocks);
    // With a spread, V8 would give each copy its own hidden class, which slows every loop over subscriptions.
    const subscription = entries && Object.assign({}, header, entries);
    this.bytes += bytesOf(subscription) - bytesOf(this.byFeed.get(feed));
    if (subscription) this.byFeed.set(feed, subscription);
    else this.byFeed.delete(feed);
  }
}
