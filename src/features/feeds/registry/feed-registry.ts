import { Injectable } from '@nestjs/common';
import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import type { FeedAddress } from '../feed/feed.contract.js';
import {
  addressStream,
  type FeedAddressClaimed,
  type FeedNumberTaken,
  feedStream,
  NUMBERS_STREAM,
} from '../feed/feed.events.js';
import { type Feed, feedAggregate } from '../feed/feed.js';

/** In both, the state is the latest event's number, or 0. */
const numbers: Aggregate<number, FeedNumberTaken> = {
  initial: () => 0,
  evolve: (_, { data }) => data.feed,
  snapshotVersion: 1,
};
const addresses: Aggregate<number, FeedAddressClaimed> = { initial: () => 0, evolve: (_, { data }) => data.feed };

/** Gives each address one feed, whoever subscribes. An address with credentials gets a new feed, private to its owner. */
@Injectable()
export class FeedRegistry {
  constructor(private readonly aggregates: Aggregates) {}

  async find({ url, credentials }: FeedAddress): Promise<number | undefined> {
    if (credentials) return undefined;
    return this.aggregates.read(addresses, addressStream(url), (feed) => feed || undefined);
  }

  /** Gives the address a new feed, in place of `replaced`. When two do so at once, both get the winner's number. */
  async register(cause: Cause, user: string | null, address: FeedAddress, replaced = 0): Promise<number> {
    const feed = await this.create(cause, address.credentials ? user : null, address);
    if (address.credentials) return feed;

    const { result: winner } = await this.aggregates.decide(addresses, addressStream(address.url), cause, (holder) =>
      holder === replaced
        ? { events: [{ type: 'FeedAddressClaimed', data: { feed } }], result: feed }
        : { events: [], result: holder },
    );
    return winner;
  }

  /** A new feed, which no address leads to yet. */
  async create(cause: Cause, owner: string | null, { url, credentials }: FeedAddress): Promise<number> {
    const { result: feed } = await this.aggregates.decide(numbers, NUMBERS_STREAM, cause, (last) => ({
      events: [{ type: 'FeedNumberTaken', data: { feed: last + 1 } }],
      result: last + 1,
    }));
    const data = { feed, url, credentials, owner };
    await this.aggregates.create(feedAggregate, feedStream(feed), cause, [{ type: 'FeedRegistered', data }]);
    return feed;
  }

  read<View>(feed: number, look: (feed: Feed) => View): Promise<View> {
    return this.aggregates.read(feedAggregate, feedStream(feed), look);
  }
}
