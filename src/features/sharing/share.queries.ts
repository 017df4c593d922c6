import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import { unlessErased } from '../../platform/event-log/event-log.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { Gone, NotFound } from '../../platform/primitives/problems.js';
import { IsAccountActive } from '../accounts/account/account.queries.js';
import { splitEntryId } from '../feeds/feed/feed.contract.js';
import { GetFeeds } from '../feeds/feed/feed.queries.js';
import { entryQuery } from '../reading/entries/entry.contract.js';
import { ListEntries } from '../reading/entries/entry.queries.js';
import { atomOf, withoutFeedAddress } from './atom.js';
import type { ExportedShare } from './share.contract.js';
import { type ShareDefinition, sharesStream } from './share.events.js';
import { sharesAggregate, shareWithKey, type StoredShare, userOfKey } from './shares.js';

const READS: RateLimit = { what: 'requests for one share', perMinute: 120 };

export function listQueryOf(user: string, share: Pick<ShareDefinition, 'filters' | 'includePrivate'>): ListEntries {
  return new ListEntries(user, { ...entryQuery.parse(share.filters), withoutPrivateFeeds: !share.includePrivate });
}

/** The secret is in the query, which Feedlog leaves out wherever it logs an address or shows one to the operator. */
export function addressOf(origin: string, { key }: StoredShare): string {
  return `${origin}/shared.atom?key=${key}`;
}

export function withoutKey({ id, name, filters, includePrivate, createdAt }: StoredShare): ExportedShare {
  return { id, name, filters, includePrivate, createdAt };
}

export class ExportShares extends Query<ExportedShare[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportShares)
export class ExportSharesHandler implements IQueryHandler<ExportShares> {
  constructor(private readonly queries: QueryBus) {}

  async execute({ user }: ExportShares): Promise<ExportedShare[]> {
    return (await this.queries.execute(new ListShares(user))).map(withoutKey);
  }
}

/** Oldest first. */
export class ListShares extends Query<StoredShare[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListShares)
export class ListSharesHandler implements IQueryHandler<ListShares> {
  constructor(private readonly aggregates: Aggregates) {}

  execute({ user }: ListShares): Promise<StoredShare[]> {
    return this.aggregates.read(sharesAggregate, sharesStream(user), (shares) => [...shares.values()]);
  }
}

export class GetSharedFeed extends Query<{ share: string; atom: string }> {
  constructor(
    readonly key: string,
    /** The base of the feed's own address. */
    readonly origin: string,
  ) {
    super();
  }
}

@QueryHandler(GetSharedFeed)
export class GetSharedFeedHandler implements IQueryHandler<GetSharedFeed> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
  ) {}

  async execute({ key, origin }: GetSharedFeed): Promise<{ share: string; atom: string }> {
    const user = userOfKey(key);
    const share = user && (await this.find(user, key));
    if (!share) throw new NotFound('key: no share has it. Its owner may have revoked it');
    await this.limits.take(READS, share.id);
    const { items } = await this.queries.execute(listQueryOf(user, share)).catch((error: unknown) => {
      throw error instanceof NotFound
        ? new Gone('The source or the category that this share lists was deleted.')
        : error;
    });
    const feeds = await this.queries.execute(new GetFeeds(items.map(({ id }) => splitEntryId(Number(id)).feed)));
    // The entries of a watched page are meant to link to that page.
    const entries = items.map((entry, at) => withoutFeedAddress(entry, feeds[at]?.watch ? undefined : feeds[at]?.url));
    return { share: share.id, atom: atomOf({ ...share, url: addressOf(origin, share) }, entries) };
  }

  private async find(user: string, key: string): Promise<StoredShare | undefined> {
    if (!(await this.queries.execute(new IsAccountActive(user)))) return undefined;
    return this.aggregates
      .read(sharesAggregate, sharesStream(user), (shares) => shareWithKey(shares, key))
      .catch(unlessErased);
  }
}
