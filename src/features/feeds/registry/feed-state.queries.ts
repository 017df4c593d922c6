// What changing a source needs to know of its feeds. The answers come from the log, so they wait for no projection.
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type Ranges, subtract, union, upTo } from '../../../platform/primitives/ranges.js';
import { WorkerPool } from '../../../platform/workers/worker-pool.js';
import type { Credentials, SubscriptionStart } from '../feed/feed.contract.js';
import { subscriptionStartOf } from '../feed/feed.js';
import { copyRows } from '../identity/identity-store.js';
import type { repeatedEntries } from '../identity/repeated-entries.js';
import { FeedRegistry } from './feed-registry.js';

const REPEATED_ENTRIES = {
  file: new URL('../identity/repeated-entries.js', import.meta.url),
  name: 'repeatedEntries',
  seconds: 30,
};

export interface FeedState {
  start: SubscriptionStart;
  credentials: Credentials | null;
}

export class GetFeedState extends Query<FeedState> {
  constructor(readonly feed: number) {
    super();
  }
}

@QueryHandler(GetFeedState)
export class GetFeedStateHandler implements IQueryHandler<GetFeedState> {
  constructor(private readonly registry: FeedRegistry) {}

  execute({ feed }: GetFeedState): Promise<FeedState> {
    return this.registry.read(feed, (state) => ({ start: subscriptionStartOf(state), credentials: state.credentials }));
  }
}

/** The entries that `start` would bring and that the user already has in `others`, going by the rules of a poll. */
export class FindRepeatedEntries extends Query<Ranges> {
  constructor(
    readonly user: string,
    readonly start: SubscriptionStart,
    readonly others: { feed: number; entries: Ranges }[],
  ) {
    super();
  }
}

@QueryHandler(FindRepeatedEntries)
export class FindRepeatedEntriesHandler implements IQueryHandler<FindRepeatedEntries> {
  constructor(
    private readonly registry: FeedRegistry,
    private readonly workers: WorkerPool,
  ) {}

  async execute({ user, start, others }: FindRepeatedEntries): Promise<Ranges> {
    const brought = subtract(upTo(start.head), start.hidden);
    const { items, siteUrl } = await this.registry.read(start.feed, ({ identities, siteUrl }) => ({
      items: copyRows(identities, brought),
      siteUrl,
    }));
    let repeated: Ranges = [];
    for (const { feed, entries } of others) {
      const known = await this.registry.read(feed, ({ identities }) => copyRows(identities, entries));
      const call = { ...REPEATED_ENTRIES, owner: user, bytes: items.rows.length + known.rows.length };
      repeated = union(repeated, await this.workers.run<typeof repeatedEntries>(call, { items, known, siteUrl }));
    }
    return repeated;
  }
}
