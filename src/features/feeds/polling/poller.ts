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
import { Unprocessable } from '../../../platform/primitives/problems.js';
import type { OutboundResponse } from '../../../platform/outbound/outbound.js';
import { IngestThrottle } from '../../../platform/projections/ingest-throttle.js';
import type { PollResult } from '../feed/feed.contract.js';
import { type FeedEvent, feedStream } from '../feed/feed.events.js';
import { type Feed, feedAggregate, type FeedDiff, recordFailure, recordMove, recordSuccess } from '../feed/feed.js';
import { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import { retryAfterMs } from '../../../platform/outbound/retry-after.js';
import { FeedFailure, FeedFetcher } from './feed-fetcher.js';
import { IngestDocument } from './ingest.commands.js';
import { PollRows } from './poll-rows.js';
import {
  conditionalHeaders,
  dateOf,
  hostOf,
  planned,
  type PollState,
  startingPoint,
  withValidators,
} from './poll-state.js';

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
  first?: FirstFetch;
  /** No user is waiting for it. */
  background?: boolean;
}

export interface Polled extends PollResult {
  /** To be saved only now that the events are in the log, or a crash would skip them for good. */
  state: PollState;
  host: string;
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
    private readonly pauses: HostPauses,
  ) {}

  async poll(poll: Poll): Promise<Polled> {
    const ended = pollSeconds.startTimer();
    const polled = await this.attempt(poll);
    ended({ outcome: polled.outcome });
    return polled;
  }

  private async attempt(poll: Poll): Promise<Polled> {
    const { url, credentials, health } = await this.aggregates.read(feedAggregate, feedStream(poll.feed), (feed) => ({
      ...feed,
    }));
    const state = startingPoint(poll.state, Date.now());
    const host = hostOf(url);
    try {
      const response =
        poll.first?.response ??
        (await this.fetcher.download({ url, credentials }, conditionalHeaders(state), poll.signal));
      const { events, state: read } = await this.read({ ...poll, state }, response);

      const movingTo = response.permanent ? response.url : null;
      const moved = movingTo !== null && movingTo === state.movingTo;
      if (moved || health !== 'healthy')
        await this.decide(poll, (feed) => [...recordSuccess(feed), ...(moved ? recordMove(feed, movingTo) : [])]);

      const discovered = events.filter(({ type }) => type === 'EntryDiscovered').length;
      const changedAt = discovered > 0 || !state.changedAt ? state.fetchedAt : state.changedAt;
      const next = planned(
        { ...read, changedAt, movingTo, failures: 0, error: null },
        response.headers,
        Date.now(),
        Math.random(),
      );
      return { outcome: events.length > 0 ? 'changed' : 'unchanged', discovered, state: next, host };
    } catch (error) {
      // An outage of our own databases, a shutdown and an erasure are not the feed's failures.
      if (isOutage(error) || poll.signal.aborted || error instanceof StreamErased) throw error;
      const failure = failureOf(error, poll.feed);
      return { outcome: 'failed', discovered: 0, state: await this.fail({ ...poll, state }, host, failure), host };
    }
  }

  /** A 429 pauses the host, and a 503 only the feed. */
  async obeyRetryAfter({ status, headers }: FeedFailure, host: string, feed?: number): Promise<void> {
    const wait = retryAfterMs(headers);
    if (status === 429) await this.pauses.pause(host, headers);
    else if (status === 503 && wait && feed) await this.rows.pauseFeed(feed, Date.now() + wait);
  }

  private async read(poll: Poll, response: OutboundResponse): Promise<{ events: FeedEvent[]; state: PollState }> {
    const { state } = poll;
    const validated = withValidators(state, response.status, response.headers);
    if (response.status === 304) return { events: [], state: validated };
    const hash = sha256(response.body);
    const date = dateOf(response.headers, Date.now()) ?? state.date;
    if (hash === state.hash) return { events: [], state: { ...validated, date: Math.max(date, state.date) } };

    const stale = date < state.date;
    const command = new IngestDocument(poll.cause, poll.feed, response, stale ? 'stale' : 'whole', poll.first?.diff);
    const { events, ttlMinutes } = await (poll.background
      ? this.throttle.step(poll.signal, () => this.commands.execute(command))
      : this.commands.execute(command));
    return { events, state: stale ? state : { ...validated, hash, date, ttlMinutes } };
  }

  private async fail(poll: Poll, host: string, failure: FeedFailure): Promise<PollState> {
    const gone = failure.status === 410;
    const reason = gone
      ? 'The publisher has removed this feed (410 Gone), so it is no longer polled.'
      : failure.message;
    await this.decide(poll, (feed) => recordFailure(feed, { reason, gone }));
    await this.obeyRetryAfter(failure, host, poll.feed);
    const state = { ...poll.state, failures: poll.state.failures + 1, error: reason, movingTo: null };
    return gone ? { ...state, plannedAt: NEVER } : planned(state, failure.headers, Date.now(), Math.random());
  }

  /** A feed's stream is shared, so its events never name the user who set the poll off. */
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
