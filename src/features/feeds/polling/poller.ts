import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { logger } from '../../../platform/telemetry/logger.js';
import { pollSeconds } from '../../../platform/telemetry/metrics.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { NEVER } from '../../../platform/jobs/leased.js';
import { DAY_MS } from '../../../platform/primitives/durations.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { TooMany, Unprocessable } from '../../../platform/primitives/problems.js';
import { isRecent } from '../../../platform/primitives/recent.js';
import type { OutboundResponse, ResponseHeaders } from '../../../platform/outbound/outbound.js';
import { IngestThrottle } from '../../../platform/projections/ingest-throttle.js';
import { isPrivate, type PollResult } from '../feed/feed.contract.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import {
  type Feed,
  feedAggregate,
  type FeedDiff,
  recordClockCorrection,
  recordFailure,
  recordMove,
  recordSuccess,
} from '../feed/feed.js';
import { retryAfterMs } from '../../../platform/outbound/retry-after.js';
import { Icons } from '../icons/icons.js';
import { FeedFailure, FeedFetcher } from './feed-fetcher.js';
import { discoverHub } from './hubs/discover-hub.js';
import { IngestDocument } from './ingest.commands.js';
import { OtherAddresses } from './other-addresses.js';
import { PollRows } from './schedule/poll-rows.js';
import {
  conditionalHeaders,
  dateOf,
  hostOf,
  isOldAddressDue,
  withNextPollTime,
  type PollState,
  stateAtPollStart,
  UNREAD,
  withValidators,
} from './schedule/poll-state.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';

const INTERNAL_ERROR = "Feedlog met an unexpected error while reading this feed. The server's log has the details.";

/** The document of a feed that was fetched before it had a number, and so was read against no known entries. */
export interface FirstFetch {
  response: OutboundResponse;
  /** A watched page has none. */
  diff?: FeedDiff;
}

export interface Poll {
  feed: number;
  state: PollState;
  cause: Cause;
  signal: AbortSignal;
  /** The user who asked for the poll, if any, and the feed's subscribers. */
  users: string[];
  first?: FirstFetch;
  /** Someone who gave the feed's registered address is to get its entries if the poll succeeds. */
  forSubscriber?: boolean;
  /** No request is waiting for it. */
  background?: boolean;
}

export interface PollOutcome extends PollResult {
  /** To be saved only now that the events are in the log, or a crash would skip them for good. */
  state: PollState;
  host: string;
  /** The feed has moved, and its registered address was found to lead to it no longer. */
  addressLost: boolean;
}

/** Makes one poll of one feed, and records in its stream what changed. */
@Injectable()
export class Poller {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly commands: CommandBus,
    private readonly fetcher: FeedFetcher,
    private readonly icons: Icons,
    private readonly otherAddresses: OtherAddresses,
    private readonly rows: PollRows,
    private readonly throttle: IngestThrottle,
  ) {}

  async poll(poll: Poll): Promise<PollOutcome> {
    const ended = pollSeconds.startTimer();
    const polled = await this.attempt(poll);
    ended({ outcome: polled.outcome });
    return polled;
  }

  private async attempt(poll: Poll): Promise<PollOutcome> {
    const feed = await this.aggregates.read(feedAggregate, feedStream(poll.feed), (current) => ({ ...current }));
    const { move, credentials, watch } = feed;
    const state = stateAtPollStart(poll.state, Date.now());
    const triesOldAddress = move && (poll.forSubscriber || isOldAddressDue(state, move.from, feed.url));
    let [url, addressLost, response] = [feed.url, false, poll.first?.response];
    try {
      if (triesOldAddress) {
        state.oldAddressTriedAt = state.fetchedAt;
        const old = await this.otherAddresses.tryRegistered(poll, feed, move);
        [response, addressLost] = [old?.response, !old];
        if (old) Object.assign(state, UNREAD);
        if (old?.hasReturned) {
          url = move.from;
          await this.decide(poll, (current) => recordMove(current, move.from));
        }
      }
      response ??= await this.fetcher
        .download({ url, credentials, watch }, conditionalHeaders(state), poll.signal)
        .catch(async (error: unknown) => {
          const plain = await this.otherAddresses.tryWithoutTls(poll, feed, error);
          // Whoever waits for the feed may have asked for https, so their sources start again on a feed of their own.
          [url, addressLost] = [plain.url, true];
          await this.decide(poll, (current) => recordMove(current, plain.url));
          return plain.response;
        });
      await this.correctClock(poll, feed, response.headers);
      let { events, state: next } = await this.read({ ...poll, state }, response);

      // Checking a stale tag downloads a whole feed, so the schedule does that once a day.
      const isRejected =
        poll.background && next.newFeedUrl === state.newFeedUrl && isRecent(state.newFeedUrlRejectedAt ?? 0, DAY_MS);
      const newFeedUrl = isRejected ? null : next.newFeedUrl;
      const announced = await this.otherAddresses.tryAnnounced(poll, { ...feed, url }, response, newFeedUrl);
      if (newFeedUrl) next.newFeedUrlRejectedAt = announced ? 0 : state.fetchedAt;
      const movingTo = announced?.url ?? (response.permanent ? response.url : null);
      const moved = movingTo !== null && movingTo === state.movingTo;
      if (moved && announced) {
        const there = await this.read({ ...poll, first: undefined, state: { ...next, ...UNREAD } }, announced.response);
        [events, next] = [[...events, ...there.events], there.state];
      }
      if (moved || feed.health !== 'healthy')
        await this.decide(poll, (feed) => [...recordSuccess(feed), ...(moved ? recordMove(feed, movingTo) : [])]);

      const discovered = events.filter(({ type }) => type === 'EntryDiscovered').length;
      if (discovered > 0 || !next.changedAt) next.changedAt = state.fetchedAt;
      if (!addressLost && (!move || triesOldAddress)) next.confirmedAt = next.oldAddressTriedAt = state.fetchedAt;
      // A hub must never learn of a private feed.
      if (response.status !== 304) next.hub = isPrivate(feed) ? null : discoverHub(url, response, next.hubLinks);
      next.icon = await this.icons.queueIfDue(poll.feed, next.icon, !poll.background);
      return {
        outcome: events.some(({ type }) => type === 'FeedFetched') ? 'changed' : 'unchanged',
        discovered,
        state: withNextPollTime({ ...next, movingTo, failures: 0, error: null }, response.headers, Math.random()),
        host: hostOf(url),
        addressLost,
      };
    } catch (error) {
      // An outage of our own databases, a full queue or quota, a shutdown and an erasure are not the feed's failures.
      if (
        isOutage(error) ||
        error instanceof TooMany ||
        error instanceof OverQuota ||
        poll.signal.aborted ||
        error instanceof StreamErased
      )
        throw error;
      const failed = await this.fail({ ...poll, state }, feed, failureOf(error, poll.feed));
      return { outcome: 'failed', discovered: 0, state: failed, host: hostOf(url), addressLost };
    }
  }

  private async correctClock(poll: Poll, feed: Feed, { date = '' }: ResponseHeaders): Promise<void> {
    const decision = (current: Feed): FeedEvent[] => recordClockCorrection(current, Date.now(), Date.parse(date));
    if (decision(feed).length > 0) await this.decide(poll, decision);
  }

  private async read(poll: Poll, response: OutboundResponse): Promise<{ events: FeedEvent[]; state: PollState }> {
    const { state } = poll;
    const validated = withValidators(state, response.status, response.headers);
    if (response.status === 304) return { events: [], state: validated };
    const hash = sha256(response.body);
    const date = dateOf(response.headers, Date.now()) ?? state.date;
    if (hash === state.hash) return { events: [], state: { ...validated, date: Math.max(date, state.date) } };

    const stale = date < state.date;
    const command = new IngestDocument(
      poll.cause,
      poll.feed,
      response,
      stale ? 'stale' : 'whole',
      poll,
      poll.first?.diff,
    );
    const { events, ttlMinutes, newFeedUrl, hubLinks, isHeldBack } = await (poll.background
      ? this.throttle.step(poll.signal, () => this.commands.execute(command))
      : this.commands.execute(command));
    const read = isHeldBack ? UNREAD : { hash };
    return {
      events,
      state: stale ? state : { ...validated, ...read, date, ttlMinutes, newFeedUrl, hubLinks: hubLinks ?? null },
    };
  }

  private async fail(poll: Poll, feed: Feed, { status, headers, message }: FeedFailure): Promise<PollState> {
    // A moved feed may still return to its registered address, so its polls go on.
    const gone = status === 410 && !feed.move;
    const reason = gone ? 'The publisher has removed this feed (410 Gone), so it is no longer polled.' : message;
    if (status) await this.correctClock(poll, feed, headers);
    await this.decide(poll, (current) => recordFailure(current, { reason, gone }));
    const pause = status === 503 && retryAfterMs(headers);
    if (pause) await this.rows.pauseFeed(poll.feed, Date.now() + pause);
    const state = { ...poll.state, failures: poll.state.failures + 1, error: reason, movingTo: null };
    return gone ? { ...state, plannedAt: NEVER } : withNextPollTime(state, headers, Math.random());
  }

  /** A feed's stream is shared, so its events never name the user who asked for the poll. */
  private async decide({ feed, cause }: Poll, decision: (feed: Feed) => FeedEvent[]): Promise<void> {
    await this.aggregates.decide(feedAggregate, feedStream(feed), { ...cause, actor: null }, decision);
  }
}

function failureOf(error: unknown, feed: number): FeedFailure {
  if (error instanceof FeedFailure) return error;
  if (error instanceof Unprocessable) return new FeedFailure(error.message);
  logger.error({ err: error, feed }, 'A poll met an unexpected error');
  return new FeedFailure(INTERNAL_ERROR);
}
