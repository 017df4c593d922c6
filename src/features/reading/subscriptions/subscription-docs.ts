import type { Position } from '../../../platform/event-log/event-log.js';
import type { FormerNames } from '../../../platform/primitives/former-names.js';
import type { Group } from '../../../platform/projections/read-models/cached-read-model.js';
import type { Subscription } from '../reader/subscription.js';
import { assemble, type FlagBlock, type Header } from './subscription-parts.js';
import type { UserDoc } from './user-read-model.js';

interface Added extends UserDoc {
  /** Where in the log the source was added, or started if it was pending. */
  addedAt: Position;
  /** When, in milliseconds. */
  addedTime: number;
  /** Earlier values of `ownName`. */
  formerNames: FormerNames;
}

/** A subscription as queries get it. */
export type SubscriptionDoc = Subscription & Added;

/** Its id is `USER:FEED`. */
export type HeaderDoc = Header & Added;
/** Its id is `USER:FEED:BLOCK`. */
export type BlockDoc = FlagBlock & UserDoc & { feed: number };
export type PartDoc = HeaderDoc | BlockDoc;

export function partId(user: string, feed: number, block?: number | ''): string {
  return block === undefined ? `${user}:${feed}` : `${user}:${feed}:${block}`;
}

export function splitPartId(id: string): { feed: number; block?: number } {
  const [feed, block] = id.split(':').slice(1).map(Number) as [number, number?];
  return { feed, block };
}

/** One user's subscriptions, assembled from their parts. Only those with a changed part are assembled again. */
export class AssembledSubscriptions {
  private readonly byFeed = new Map<number, SubscriptionDoc>();
  private readonly partIds = new Map<number, Set<string>>();
  private readonly staleFeeds = new Set<number>();

  constructor(private readonly parts: Group<PartDoc>) {
    for (const id of parts.keys()) this.noteChange(id);
  }

  noteChange(id: string): void {
    const { feed } = splitPartId(id);
    const ids = this.partIds.get(feed) ?? new Set();
    if (this.parts.has(id)) ids.add(id);
    else ids.delete(id);
    this.partIds.set(feed, ids);
    this.staleFeeds.add(feed);
  }

  /** By feed number. */
  current(): ReadonlyMap<number, SubscriptionDoc> {
    for (const feed of this.staleFeeds) {
      const subscription = subscriptionOf(
        [...(this.partIds.get(feed) ?? [])].map((id) => this.parts.get(id) as PartDoc),
      );
      if (subscription) this.byFeed.set(feed, subscription);
      else this.byFeed.delete(feed);
    }
    this.staleFeeds.clear();
    return this.byFeed;
  }
}

function subscriptionOf(parts: PartDoc[]): SubscriptionDoc | undefined {
  const header = parts.find((part): part is HeaderDoc => !('block' in part));
  const blocks = parts.filter((part) => 'block' in part).sort((a, b) => a.block - b.block);
  const entries = header && assemble(header, blocks);
  // With a spread, V8 would give each copy its own hidden class, which slows every loop over subscriptions.
  return entries && Object.assign({}, header, entries);
}
