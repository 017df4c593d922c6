import { Injectable } from '@nestjs/common';
import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { includes } from '../../../platform/primitives/ranges.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { type FeedAddress, isPrivate } from '../feed/feed.contract.js';
import {
  addressStream,
  type FeedAddressClaimed,
  type FeedNumberTaken,
  feedStream,
  NUMBERS_STREAM,
} from '../feed/feed.events.js';
import { type Feed, feedAggregate } from '../feed/feed.js';
import { CLOSINGS_STREAM } from './closing.events.js';
import { closingsAggregate } from './closing.js';

const MAX_ATTEMPTS = 10;

/** In both aggregates below, the state is the feed number in the latest event, or 0. */
const numbers: Aggregate<number, FeedNumberTaken> = {
  initial: () => 0,
  evolve: (_, { data }) => data.feed,
  snapshotVersion: 1,
};
const addresses: Aggregate<number, FeedAddressClaimed> = { initial: () => 0, evolve: (_, { data }) => data.feed };

/** Gives each address one feed, whoever subscribes. An address with credentials or a watch gets a new feed, private to its owner. */
@Injectable()
export class FeedRegistry {
  constructor(private readonly aggregates: Aggregates) {}

  async find(address: FeedAddress): Promise<number | undefined> {
    if (isPrivate(address)) return undefined;
    const holder = await this.holderOf(address.url);
    return holder === 0 || (await this.isClosed(holder)) ? undefined : holder;
  }

  /** Runs `open` again if a shared feed is erased under it. The address then gets a new feed. */
  async despiteErasure<Result>(address: FeedAddress, open: () => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await open();
      } catch (error) {
        if (!(error instanceof StreamErased) || isPrivate(address) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  /** Gives the address a new feed, in place of `replaced`. When two do so at once, both get the winner's number. */
  async register(cause: Cause, user: string | null, address: FeedAddress, replaced = 0): Promise<number> {
    const feed = await this.create(cause, isPrivate(address) ? user : null, address);
    if (isPrivate(address)) return feed;

    const current = await this.holderOf(address.url);
    const givesWay = [0, replaced, ...(current > 0 && (await this.isClosed(current)) ? [current] : [])];
    const { result: winner } = await this.aggregates.decide(addresses, addressStream(address.url), cause, (holder) =>
      givesWay.includes(holder)
        ? { events: [{ type: 'FeedAddressClaimed', data: { feed } }], result: feed }
        : { events: [], result: holder },
    );
    return winner;
  }

  /** A new feed, which no address leads to yet. */
  async create(
    cause: Cause,
    owner: string | null,
    { url, credentials, schemeGuessed, watch }: FeedAddress,
  ): Promise<number> {
    const { result: feed } = await this.aggregates.decide(numbers, NUMBERS_STREAM, cause, (last) => ({
      events: [{ type: 'FeedNumberTaken', data: { feed: last + 1 } }],
      result: last + 1,
    }));
    const data = { feed, url, credentials, owner, ...(schemeGuessed && { schemeGuessed }), ...(watch && { watch }) };
    await this.aggregates.create(feedAggregate, feedStream(feed), cause, [{ type: 'FeedRegistered', data }]);
    return feed;
  }

  read<View>(feed: number, look: (feed: Feed) => View): Promise<View> {
    return this.aggregates.read(feedAggregate, feedStream(feed), look);
  }

  private holderOf(url: string): Promise<number> {
    return this.aggregates.read(addresses, addressStream(url), (feed) => feed);
  }

  private isClosed(feed: number): Promise<boolean> {
    return this.aggregates.read(closingsAggregate, CLOSINGS_STREAM, ({ closed }) => includes(closed, feed));
  }
}
