import { isDeepStrictEqual } from 'node:util';
import { credentialsElsewhere, mergeCredentials } from '../feed/credentials.js';
import { NONE_KNOWN } from '../diff/feed-diff.js';
import { Injectable } from '@nestjs/common';
import type { Cause } from '../../../platform/event-log/event.js';
import { pageRedirect } from '../../../platform/outbound/requests/page-redirect.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { parseFeedAddress } from '../feed/feed-address.js';
import { FeedRegistry } from './feed-registry.js';
import type { FeedAddress, Watch } from '../feed/feed.contract.js';
import { FeedFailure, FeedFetcher, lacksTls } from '../polling/feed-fetcher.js';
import { WEB_PAGE } from '../polling/ingest.commands.js';
import type { FirstFetch } from '../polling/poller.js';
import { Scheduler } from '../polling/scheduler.js';
import { usualAddresses } from './usual-addresses.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';

/** How many of a page's feeds are tried, best first. */
const MAX_CANDIDATES = 3;
/** How many pages in a row may only redirect, such as by a meta refresh. */
const MAX_STUBS = 3;

/** No further usual address is tried after this long. */
const GUESSING_MS = 10_000;

/** A feed's number, or a web page's address after redirects, the feeds that it links to and where it sends a browser. */
type Found = number | { pageUrl: string; feedUrls: string[]; sendsTo?: string };

/** Turns what a user typed into a feed that has been fetched. An address with no feed leaves nothing in the log. */
@Injectable()
export class FeedFinder {
  /** Fetches under way, which those who ask for the same public address share. */
  private readonly opening = new Map<string, Promise<Found>>();

  constructor(
    private readonly registry: FeedRegistry,
    private readonly fetcher: FeedFetcher,
    private readonly scheduler: Scheduler,
  ) {}

  async find(cause: Cause, user: string, address: FeedAddress, schemeGuessed: boolean): Promise<number> {
    try {
      const { watch } = address;
      return await (watch
        ? this.startWatching(cause, user, { ...address, watch })
        : this.feedAtOrLinkedFrom(cause, user, address));
    } catch (error) {
      if (!(error instanceof FeedFailure)) throw error;
      // A password or a cookie is never sent in the clear on a guess.
      if (
        schemeGuessed &&
        lacksTls(error) &&
        isDeepStrictEqual(address.credentials, credentialsElsewhere(address.credentials))
      ) {
        return this.find(cause, user, { ...address, url: address.url.replace(/^https:/, 'http:') }, false);
      }
      throw new Unprocessable(
        `url: ${address.watch ? 'the page cannot be watched' : 'no feed can be read there'}. ${error.message}`,
      );
    }
  }

  private async startWatching(cause: Cause, user: string, address: FeedAddress & { watch: Watch }): Promise<number> {
    const response = await this.fetcher.downloadUnlessPaused(address);
    // The page is read once before it has a feed, so that one which cannot be watched leaves nothing in the log.
    await this.fetcher.readWatched(response, { watch: address.watch, baseline: undefined }, { users: [user] });
    return this.pollFirst({ ...cause, actor: user }, await this.registry.register(cause, user, address), address, {
      response,
    });
  }

  private async feedAtOrLinkedFrom(cause: Cause, user: string, address: FeedAddress): Promise<number> {
    const found = await this.openPastStubs(cause, user, address);
    if (typeof found === 'number') return found;
    let failure = new FeedFailure('It is a web page that links to no feed, and the usual addresses have none.');
    for (const link of found.feedUrls.slice(0, MAX_CANDIDATES)) {
      const feed = await this.tryCandidate(cause, user, address, link);
      if (typeof feed === 'number') return feed;
      if (feed) failure = new FeedFailure(`It is a web page, and the feed that it links to failed. ${feed.message}`);
    }
    const deadline = performance.now() + GUESSING_MS;
    for (const guess of found.feedUrls.length > 0 ? [] : usualAddresses(found.pageUrl)) {
      const feed = await this.tryCandidate(cause, user, address, guess);
      if (typeof feed === 'number') return feed;
      if ((feed && isOverloaded(feed)) || performance.now() > deadline) break;
    }
    throw failure;
  }

  /** A page that names a feed is not left, even if it redirects. */
  private async openPastStubs(cause: Cause, user: string, typed: FeedAddress): Promise<Found> {
    let found = await this.open(cause, user, typed);
    for (let stubs = 0; stubs < MAX_STUBS && typeof found !== 'number' && found.feedUrls.length === 0; stubs++) {
      const next = found.sendsTo && found.sendsTo !== found.pageUrl && addressFrom(typed, found.sendsTo);
      if (!next) break;
      found = await this.open(cause, user, next);
    }
    return found;
  }

  /** Undefined for another web page or an invalid address. */
  private async tryCandidate(
    cause: Cause,
    user: string,
    typed: FeedAddress,
    candidate: string,
  ): Promise<number | FeedFailure | undefined> {
    const address = addressFrom(typed, candidate);
    if (!address) return undefined;
    try {
      const found = await this.open(cause, user, address);
      return typeof found === 'number' ? found : undefined;
    } catch (error) {
      if (error instanceof FeedFailure) return error;
      throw error;
    }
  }

  private open(cause: Cause, user: string, address: FeedAddress): Promise<Found> {
    if (address.credentials) return this.fetch(cause, user, address);
    // The user who began a shared fetch may have no room for it, which says nothing of this one.
    const shared = this.opening.get(address.url)?.catch((error: unknown) => {
      if (error instanceof OverQuota) return this.open(cause, user, address);
      throw error;
    });
    if (shared) return shared;
    const opening = this.fetch(cause, user, address).finally(() => this.opening.delete(address.url));
    this.opening.set(address.url, opening);
    return opening;
  }

  private async fetch(cause: Cause, user: string, address: FeedAddress): Promise<Found> {
    const known = await this.registry.find(address);
    const { error, addressLost } = known
      ? await this.scheduler.pollNow({ ...cause, actor: user }, known, address.url, { forSubscriber: true })
      : {};
    const feedHere = addressLost ? undefined : known;
    if (feedHere && !error) return feedHere;
    // An OPML file may have brought a page's address, which is then worth a look for the feed that it links to.
    if (feedHere && error && error !== WEB_PAGE) throw new FeedFailure(error);

    const response = await this.fetcher.downloadUnlessPaused(address);
    const requesters = { users: [user] };
    return this.fetcher.inTurn(response, requesters, async () => {
      const diff = await this.fetcher.diff(response, NONE_KNOWN, requesters);
      if (diff.kind === 'page')
        return { pageUrl: response.url, feedUrls: diff.feedUrls, sendsTo: pageRedirect(response)?.href };
      if (diff.kind === 'unreadable') throw new FeedFailure(diff.reason);

      const feed = feedHere ?? (await this.registry.register(cause, user, address, known));
      return this.pollFirst({ ...cause, actor: user }, feed, address, { response, diff });
    });
  }

  private async pollFirst(cause: Cause, feed: number, { url }: FeedAddress, first: FirstFetch): Promise<number> {
    const polled = await this.scheduler.pollNow(cause, feed, url, { first });
    if (polled.error) throw new FeedFailure(polled.error);
    return feed;
  }
}

/** An address that a page gave, if it is valid. The typed credentials go only to the typed origin. */
function addressFrom(typed: FeedAddress, written: string): FeedAddress | undefined {
  const address = parseFeedAddress(written);
  if ('invalid' in address) return undefined;
  const credentials =
    new URL(address.url).origin === new URL(typed.url).origin
      ? typed.credentials
      : credentialsElsewhere(typed.credentials);
  return { url: address.url, credentials: mergeCredentials(credentials, address.credentials) };
}

function isOverloaded({ status }: FeedFailure): boolean {
  return status === 429 || status === 503;
}
