import { STATUS_CODES } from 'node:http';
import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import { Outbound, type OutboundResponse, type ResponseHeaders } from '../../../platform/outbound/outbound.js';
import { type Share, TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { requestFor } from '../feed/credentials.js';
import type { FeedAddress } from '../feed/feed.contract.js';
import type { diffFeed } from '../diff/diff-feed.js';
import type { DiffOutcome, DiffRequest, Known } from '../diff/feed-diff.js';
import { FindRobotsRefusal, ReadWatchedPage, type WatchedPage } from '../watching/watch.queries.js';
import { hostOf } from './schedule/poll-state.js';

const MAX_BYTES = 50 * 1024 * 1024;
export const FETCH_TIMEOUT_MS = 30_000;
const DIFF_FEED = { file: new URL('../diff/diff-feed.js', import.meta.url), name: 'diffFeed', seconds: 30 };
const ACCEPT =
  'application/atom+xml, application/rss+xml, application/feed+json, application/rdf+xml, application/xml;q=0.9, ' +
  'text/xml;q=0.9, application/json;q=0.8, text/html;q=0.7, */*;q=0.5';

const ACCEPT_PAGE = 'text/html, application/xhtml+xml, */*;q=0.5';
const MAX_PAGE_BYTES = 10 * 1024 * 1024;

export type RawDocument = Pick<OutboundResponse, 'body' | 'url' | 'headers'> & Pick<DiffRequest, 'isListOfLinks'>;

export interface Download extends OutboundResponse {
  /** Each address that was requested, in order. */
  via: string[];
}

/** Who wants a document read. The work takes the share of the worker threads of whichever user is least busy. */
export interface Requesters {
  users: string[];
  signal?: AbortSignal;
}

/** Why no feed came. `status` and `headers` are there when the server answered. */
export class FeedFailure extends Error {
  constructor(
    reason: string,
    readonly status?: number,
    readonly headers: ResponseHeaders = {},
    options?: ErrorOptions,
  ) {
    super(reason, options);
  }
}

/** Downloads a feed's document, and has a worker thread read it. */
@Injectable()
export class FeedFetcher {
  constructor(
    private readonly outbound: Outbound,
    private readonly workers: WorkerPool,
    private readonly pauses: HostPauses,
    private readonly queries: QueryBus,
  ) {}

  /** For a request outside a feed's schedule, which has no validators and must itself respect the host's pause. */
  async downloadUnlessPaused(address: FeedAddress, signal?: AbortSignal): Promise<Download> {
    await this.refuseIfPaused(address.url);
    return this.download(address, {}, signal);
  }

  /** Gives a success, or a 304 to a conditional request. Throws `FeedFailure`. */
  async download(
    { url, credentials, watch }: FeedAddress,
    validators: ResponseHeaders,
    signal?: AbortSignal,
  ): Promise<Download> {
    const firstHost = hostOf(url);
    const via: string[] = [];
    const response = await this.outbound
      .request({
        ...requestFor(url, credentials, { accept: watch ? ACCEPT_PAGE : ACCEPT, ...validators }),
        maxBytes: MAX_BYTES,
        timeoutMs: FETCH_TIMEOUT_MS,
        wantsBody: (status) => status < 400,
        signal,
        beforeRequest: async (next) => {
          via.push(next.href);
          // The caller has checked the first host.
          if (next.host !== firstHost) await this.refuseIfPaused(next.href);
          if (watch) await this.refuseIfDisallowed(next, signal);
        },
        ...(watch && { maxBytes: MAX_PAGE_BYTES, followPageRedirects: true }),
      })
      .catch((cause: unknown) => {
        throw cause instanceof FetchError ? new FeedFailure(cause.message, undefined, {}, { cause }) : cause;
      });
    const { status, headers } = response;
    if (status < 300 || (status === 304 && Object.values(validators).some(Boolean))) return { ...response, via };
    if (status === 429) await this.pauses.pause(hostOf(response.url), headers);
    const hint =
      status !== 401
        ? ''
        : credentials?.username !== undefined
          ? ' It refused the username and password.'
          : ' It needs a username and password.';
    throw new FeedFailure(
      `The server answered ${status} ${STATUS_CODES[status] ?? 'with no feed'}.${hint}`,
      status,
      headers,
    );
  }

  /** A feed is meant for programs, but a web page is fetched only if its site's robots.txt allows it. */
  private async refuseIfDisallowed(url: URL, signal?: AbortSignal): Promise<void> {
    const refusal = await this.queries.execute(new FindRobotsRefusal(url, signal));
    if (refusal) throw new FeedFailure(refusal);
  }

  private async refuseIfPaused(url: string): Promise<void> {
    const pausedUntil = await this.pauses.pausedUntil(hostOf(url));
    if (pausedUntil > Date.now()) throw new FeedFailure(pausedReason(pausedUntil));
  }

  /** Turns a watched page into a feed's document, and gives its new baseline if it has one. Throws `FeedFailure`. */
  async readWatched(
    { body: bytes, url, headers }: RawDocument,
    state: Pick<WatchedPage, 'watch' | 'baseline'>,
    { users: [owner = ''], signal }: Requesters,
  ): Promise<{ document: RawDocument; baseline?: string }> {
    const page = { bytes, url, contentType: headers['content-type'], ...state };
    const read = await this.queries.execute(new ReadWatchedPage(page, owner, signal));
    if ('unreadable' in read) throw new FeedFailure(read.unreadable);
    const document = {
      body: Buffer.from(read.feed),
      url,
      headers: { 'content-type': 'application/json; charset=utf-8' },
      isListOfLinks: state.watch.kind === 'links',
    };
    return { document, baseline: read.baseline };
  }

  /** Runs the work that has a document read and stores its entries, once there is memory for that. */
  inTurn<Result>(document: RawDocument, requesters: Requesters, work: () => Promise<Result>): Promise<Result> {
    return this.workers.inTurn(this.shareOf(document, requesters), work);
  }

  async diff(document: RawDocument, known: Known, requesters: Requesters): Promise<DiffOutcome> {
    const { body: bytes, url, headers, isListOfLinks } = document;
    const call = { ...DIFF_FEED, ...this.shareOf(document, requesters) };
    try {
      const request = { bytes, url, contentType: headers['content-type'], known, isListOfLinks };
      return await abortable(this.workers.run<typeof diffFeed>(call, request), call.signal);
    } catch (error) {
      if (error instanceof TaskTooCostly) return { kind: 'unreadable', reason: error.message };
      throw error;
    }
  }

  private shareOf({ body, url }: RawDocument, { users, signal }: Requesters): Share {
    const { host } = new URL(url);
    return { owner: this.workers.leastBusy(users) ?? host, host, bytes: body.length, signal };
  }
}

export function pausedReason(until: number): string {
  return `The publisher asked for no requests until ${new Date(until).toISOString()}.`;
}

/** Whether a download failed as it does when a site has no https. */
export function lacksTls(error: unknown): boolean {
  return (
    error instanceof FeedFailure &&
    error.cause instanceof FetchError &&
    ['connection', 'tls'].includes(error.cause.code)
  );
}
