import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { isOutage } from '../../../platform/mongo/mongo.js';
import { logger } from '../../../platform/telemetry/logger.js';
import { pollSeconds } from '../../../platform/telemetry/metrics.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { NEVER } from '../../../platform/jobs/leased.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { TooMany, Unprocessable } from '../../../platform/primitives/problems.js';
import type { OutboundResponse, ResponseHeaders } from '../../../platform/outbound/outbound.js';
import { IngestThrottle } from '../../../platform/projections/ingest-throttle.js';
import type { PollResult } from '../feed/feed.contract.js';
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
import { hasReturned, type Move } from '../feed/moves.js';
import { diffDocument } from './diff-document.js';
import { FeedFailure, FeedFetcher } from './feed-fetcher.js';
import { IngestDocument } from './ingest.commands.js';
import { PollRows } from './poll-rows.js';
import {
  conditionalHeaders,
  dateOf,
  hostOf,
  isOldAddressDue,
  NO_VALIDATORS,
  planned,
  type PollState,
  startingPoint,
  withValidators,
} from './poll-state.js';
import { OverQuota } from '../../accounts/account/storage.contract.js';

const INTERNAL_ERROR = "Feedlog met an unexpected error while reading this feed. The server's log has the details.";

/** The document of a feed that was fetched before it had a number, and so was read against no known entries. */
export interface FirstFetch {
  response: OutboundResponse;
  diff: FeedDiff;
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

export interface Polled extends PollResult {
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
    private readonly rows: PollRows,
    private readonly throttle: IngestThrottle,
  ) {}

  async poll(poll: Poll): Promise<Polled> {
    const ended = pollSeconds.startTimer();
    const polled = await this.attempt(poll);
    ended({ outcome: polled.outcome });
    return polled;
  }

  private async attempt(poll: Poll): Promise<Polled> {
    const feed = await this.aggregates.read(feedAggregate, feedStream(poll.feed), (current) => ({ ...current }));
    const { move, credentials } = feed;
    const state = startingPoint(poll.state, Date.now());
    const triesOldAddress = move && (poll.forSubscriber || isOldAddressDue(state, move.from, feed.url));
    let [url, addressLost, response] = [feed.url, false, poll.first?.response];
    try {
      if (triesOldAddress) {
        state.oldAddressTriedAt = state.fetchedAt;
        response = await this.tryOldAddress(poll, feed, move);
        addressLost = !response;
        if (response) Object.assign(state, NO_VALIDATORS, { hash: null });
        if (response && response.url !== url) url = move.from;
      }
      response ??= await this.fetcher.download({ url, credentials }, conditionalHeaders(state), poll.signal);
      await this.correctClock(poll, feed, response.headers);
      const { events, state: next } = await this.read({ ...poll, state }, response);

      const movingTo = response.permanent ? response.url : null;
      const moved = movingTo !== null && movingTo === state.movingTo;
      if (moved || feed.health !== 'healthy')
        await this.decide(poll, (feed) => [...recordSuccess(feed), ...(moved ? recordMove(feed, movingTo) : [])]);

      const discovered = events.filter(({ type }) => type === 'EntryDiscovered').length;
      if (discovered > 0 || !next.changedAt) next.changedAt = state.fetchedAt;
      if (!move || (triesOldAddress && !addressLost)) next.confirmedAt = next.oldAddressTriedAt = state.fetchedAt;
      return {
        outcome: events.length > 0 ? 'changed' : 'unchanged',
        discovered,
        state: planned({ ...next, movingTo, failures: 0, error: null }, response.headers, Math.random()),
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

  /** Gives the registered address's answer if it still redirects to the feed, or if the feed has moved back to it. */
  private async tryOldAddress(poll: Poll, feed: Feed, move: Move): Promise<OutboundResponse | undefined> {
    const response = await this.fetcher
      .downloadUnlessPaused({ url: move.from, credentials: null }, poll.signal)
      .catch((error: unknown) => {
        if (!(error instanceof FeedFailure)) throw error;
      });
    if (!response || response.url === feed.url) return response ?? undefined;
    const { outcome: diff } = await diffDocument(
      (select) => this.aggregates.read(feedAggregate, feedStream(poll.feed), select),
      (known) => this.fetcher.diff(response, known, poll),
    );
    if (diff.kind !== 'feed' || !hasReturned(move, feed, diff)) return undefined;
    await this.decide(poll, (current) => recordMove(current, move.from));
    return response;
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
    const { events, ttlMinutes } = await (poll.background
      ? this.throttle.step(poll.signal, () => this.commands.execute(command))
      : this.commands.execute(command));
    return { events, state: stale ? state : { ...validated, hash, date, ttlMinutes } };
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
    return gone ? { ...state, plannedAt: NEVER } : planned(state, headers, Math.random());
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
