import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { OutboundResponse } from '../../../platform/outbound/outbound.js';
import { parseFeedAddress } from '../feed/feed-address.js';
import { type FeedAddress, isPrivate } from '../feed/feed.contract.js';
import { feedStream } from '../feed/feed.events.js';
import { type Feed, feedAggregate, type FeedDiff, recordMove } from '../feed/feed.js';
import { hasReturned, type Move } from '../feed/moves.js';
import { diffDocument } from './diff-document.js';
import { type Download, FeedFailure, FeedFetcher, lacksTls, type Requesters } from './feed-fetcher.js';

/** An address that a feed can move to, and the feed's document from there. */
interface Destination {
  url: string;
  response: OutboundResponse;
}

/** Looks for a feed at addresses other than its current one. It records nothing. */
@Injectable()
export class OtherAddresses {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly fetcher: FeedFetcher,
  ) {}

  /** Gives the feed's document if its registered address still leads to it, or if the feed has returned there. */
  async tryRegistered(
    poll: Requesters,
    feed: Feed,
    move: Move,
  ): Promise<{ response: OutboundResponse; hasReturned: boolean } | undefined> {
    const response = await this.download(poll, { url: move.from, credentials: null });
    if (!response || response.via.includes(feed.url)) return response && { response, hasReturned: false };
    const diff = await this.diff(poll, feed, response);
    if (diff?.newFeedUrl) {
      const announced = await this.download(poll, { url: diff.newFeedUrl, credentials: null });
      if (announced && (diff.newFeedUrl === feed.url || announced.via.includes(feed.url)) && feed.health === 'healthy')
        return { response: announced, hasReturned: false };
    }
    return diff && hasReturned(move, feed, diff) ? { response, hasReturned: true } : undefined;
  }

  /**
   * Checks the `itunes:new-feed-url` of the document in `current`. Such tags are often stale or copied from another show,
   * so the address counts only if it has this feed, and does not send its readers back.
   */
  async tryAnnounced(
    poll: Requesters,
    feed: Feed,
    current: OutboundResponse,
    newFeedUrl: string | null,
  ): Promise<Destination | undefined> {
    const address = parseFeedAddress(newFeedUrl ?? '');
    const isHere = (url: string | null): boolean => url === feed.url || url === current.url;
    const mayMoveTo = (url: string): boolean =>
      !isHere(url) && !dropsTls(feed.url, url) && recordMove(feed, url).length > 0;
    if ('invalid' in address || !mayMoveTo(address.url)) return undefined;
    const response = await this.download(poll, { url: address.url, credentials: feed.credentials });
    if (!response || !mayMoveTo(response.url)) return undefined;
    const diff = await this.diff(poll, feed, response);
    const isSameFeed = diff && (diff.offered.length > 0 || (diff.title !== null && diff.title === feed.title));
    return isSameFeed && !isHere(diff.newFeedUrl)
      ? { url: response.permanent ? response.url : address.url, response }
      : undefined;
  }

  /** For a feed that was imported without a scheme and has never been read. Throws `failure` unless it is on http. */
  async tryWithoutTls(poll: Requesters, feed: Feed, failure: unknown): Promise<Destination> {
    const url = feed.url.replace(/^https:/, 'http:');
    // A password is never sent in the clear on a guess.
    const mayTry = feed.schemeGuessed && !isPrivate(feed) && url !== feed.url && lacksTls(failure);
    const response = mayTry ? await this.download(poll, { url, credentials: null }) : undefined;
    if (!response || !(await this.diff(poll, feed, response))) throw failure;
    return { url, response };
  }

  private async download({ signal }: Requesters, address: FeedAddress): Promise<Download | undefined> {
    try {
      return await this.fetcher.downloadUnlessPaused(address, signal);
    } catch (error) {
      if (error instanceof FeedFailure) return undefined;
      throw error;
    }
  }

  private async diff(poll: Requesters, { feed }: Feed, response: OutboundResponse): Promise<FeedDiff | undefined> {
    const { outcome } = await diffDocument(
      (select) => this.aggregates.read(feedAggregate, feedStream(feed), select),
      (known) => this.fetcher.diff(response, known, poll),
    );
    return outcome.kind === 'feed' ? outcome : undefined;
  }
}

/** A podcast that has gained TLS often still names its own old address. */
function dropsTls(from: string, to: string): boolean {
  return from.replace(/^https:/, 'http:') === to;
}
