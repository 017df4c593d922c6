import type { IncomingMessage } from 'node:http';
import { decompress, readBody } from './body.js';
import { ByteBudget } from './byte-budget.js';
import { Connections } from './connections.js';
import { Exchange, headersOf, type ResponseHeaders } from './exchange.js';
import { FetchError, toFetchError, tooLarge } from './fetch-error.js';
import { type Asked, firstHop, nextHop, type Hop } from './hops.js';
import type { Networks } from './networks.js';
import { KeyedLimiter } from '../concurrency/keyed-limiter.js';

export interface OutboundOptions {
  networks: Networks;
  userAgent: string;
  /** Whether requests to one host start at least 100 ms apart. */
  hostDelays: boolean;
}

export type { ResponseHeaders };

export interface OutboundRequest extends Asked {
  /** The most that the body may hold, before and after decompression. */
  maxBytes: number;
  /** For connecting and downloading, over all hops. Time queued for a host or spent in `beforeHop` is free. */
  timeoutMs: number;
  /** True by default, for up to 10 redirects. */
  followRedirects?: boolean;
  /** Awaited before each request, the first too. What it throws comes out unchanged. */
  beforeHop?: (url: URL) => Promise<void>;
  /** Return false to hang up after the headers and get an empty body. */
  wantsBody?: (status: number, headers: ResponseHeaders) => boolean;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface OutboundResponse {
  status: number;
  /** Names are in lower case. */
  headers: ResponseHeaders;
  /** Decompressed. */
  body: Buffer;
  /** Where the redirects ended, without credentials. */
  url: string;
  /** It was redirected, and every hop was 301 or 308. */
  permanent: boolean;
}

type Answer = Pick<OutboundResponse, 'status' | 'headers' | 'body'> & { next?: Hop };

export const CONNECTIONS_PER_HOST = 6;
const HOST_DELAY_MS = 100;
const MAX_REDIRECTS = 10;
const BYTES_HELD = 128 * 1024 * 1024;
const SMALL_DOWNLOAD = 512 * 1024;
const NO_BODY = Buffer.alloc(0);

/** The one way out to addresses that a user or a page supplied. */
export class Outbound {
  private readonly connections: Connections;
  private readonly hosts: KeyedLimiter;
  private readonly budget = new ByteBudget(BYTES_HELD, SMALL_DOWNLOAD);
  private closed?: FetchError;

  constructor(private readonly options: OutboundOptions) {
    this.connections = new Connections(options.networks);
    this.hosts = new KeyedLimiter(CONNECTIONS_PER_HOST, options.hostDelays ? HOST_DELAY_MS : 0);
  }

  /** Gives the answer whatever its status, or throws a FetchError. */
  async request(request: OutboundRequest): Promise<OutboundResponse> {
    const clock = { leftMs: request.timeoutMs };
    let hop = firstHop(request, this.options.userAgent);
    let permanent = true;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await request.beforeHop?.(hop.url);
      const send = (): Promise<Answer> => this.send(hop, request, clock);
      const { status, headers, body, next } = await this.hosts.run(hop.url.host, send, request.signal);
      if (!next) return { status, headers, body, url: hop.url.href, permanent: permanent && redirects > 0 };
      permanent &&= status === 301 || status === 308;
      hop = next;
    }
    throw new FetchError('too_many_redirects', `More than ${MAX_REDIRECTS} redirects, the last to ${hop.url.host}.`);
  }

  /** Requests that are under way or queued fail with the retryable code `connection`. */
  close(): void {
    this.closed = new FetchError('connection', 'The request was dropped because Feedlog is shutting down.');
    this.connections.close();
  }

  private async send(hop: Hop, request: OutboundRequest, clock: { leftMs: number }): Promise<Answer> {
    const { signal, timeoutMs } = request;
    const { host } = hop.url;
    let late: FetchError | undefined;
    const throwIfEnded = (): void => {
      signal?.throwIfAborted();
      const reason = late ?? this.closed;
      if (reason) throw reason;
    };
    throwIfEnded();
    const exchange = new Exchange(this.connections, hop);
    const started = performance.now();
    const timer = setTimeout(
      () => {
        late = new FetchError('timeout', `${host} did not finish answering within ${timeoutMs / 1000} s.`);
        exchange.hangUp();
      },
      Math.max(clock.leftMs, 1),
    );
    signal?.addEventListener('abort', exchange.hangUp);
    try {
      const answer = await this.receive(await exchange.ask(), hop, request);
      // A body that runs until the connection closes looks whole when it is we who closed it.
      throwIfEnded();
      return answer;
    } catch (error) {
      throwIfEnded();
      throw toFetchError(error, host);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', exchange.hangUp);
      clock.leftMs -= performance.now() - started;
      exchange.hangUp();
    }
  }

  private async receive(
    response: IncomingMessage,
    hop: Hop,
    { maxBytes, followRedirects = true, wantsBody }: OutboundRequest,
  ): Promise<Answer> {
    const { host } = hop.url;
    const status = response.statusCode ?? 0;
    const headers = headersOf(response);
    const length = Number(headers['content-length']);
    const next = followRedirects ? nextHop(hop, status, headers.location) : undefined;
    const isEmpty = status === 304 || status === 204 || length === 0 || hop.method === 'HEAD';
    // An empty body is read too, since that frees the connection for the next request.
    if (!isEmpty && (next || wantsBody?.(status, headers) === false)) return { status, headers, body: NO_BODY, next };
    if (!isEmpty && length > maxBytes) throw tooLarge(host, maxBytes);
    const share = this.budget.open();
    try {
      const sent = await readBody(response, host, maxBytes, share);
      const encoding = headers['content-encoding'];
      return { status, headers, body: encoding ? await decompress(sent, encoding, host, maxBytes) : sent, next };
    } finally {
      share.release();
    }
  }
}
