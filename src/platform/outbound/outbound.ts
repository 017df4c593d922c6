import { finished } from 'node:stream/promises';
import { abortable } from '../concurrency/abortable.js';
import { decompress, readBody } from './body.js';
import { ByteBudget } from './byte-budget.js';
import { Connections, CONNECTIONS_PER_HOST } from './sockets/connections.js';
import { FetchError, toFetchError, tooLarge } from './requests/fetch-error.js';
import {
  firstRequest,
  type HttpRequest,
  type HttpResponse,
  isSamePage,
  redirectedRequest,
  type RequestInput,
} from './requests/http-request.js';
import type { Networks } from './sockets/networks.js';
import { KeyedLimiter } from '../concurrency/keyed-limiter.js';
import { ChainCookies } from './requests/chain-cookies.js';
import { type OriginHeaders, withOriginHeaders } from './requests/origin-headers.js';
import { pageRedirect } from './requests/page-redirect.js';

export interface OutboundOptions {
  networks: Networks;
  userAgent: string;
  /** Whether requests to one host start at least 100 ms apart. */
  hostDelays: boolean;
}

export { CONNECTIONS_PER_HOST };

/** By lower-case name, with one value each. */
export type ResponseHeaders = Record<string, string | undefined>;

export interface OutboundRequest extends RequestInput {
  /** The most that the body may hold, before and after decompression. */
  maxBytes: number;
  /** Replaces `maxBytes` for an answer with these headers. */
  maxBytesFor?: (headers: ResponseHeaders) => number;
  /** Sent with each request of the chain that goes to their origin, over any of `headers`. */
  originHeaders?: OriginHeaders;
  /** For connecting and downloading, over all redirects. Time queued for a host or spent in `beforeRequest` is free. */
  timeoutMs: number;
  /** True by default, for up to 10 redirects. */
  followRedirects?: boolean;
  /** Also follow an HTML page that only redirects, such as by a meta refresh. */
  followPageRedirects?: boolean;
  /** Awaited before each request, the first too. What it throws comes out unchanged. */
  beforeRequest?: (url: URL) => Promise<void>;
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
  /** It was redirected, and every redirect was 301 or 308. */
  permanent: boolean;
}

type Received = Pick<OutboundResponse, 'status' | 'headers' | 'body'> & { cookies: string[] };

const HOST_DELAY_MS = 100;
const MAX_REDIRECTS = 10;
const BYTES_HELD = 128 * 1024 * 1024;
const SMALL_DOWNLOAD = 512 * 1024;
const NO_BODY = Buffer.alloc(0);
// Any other header that comes twice is taken to be a mistake, and its first value counts.
const LIST_HEADERS = new Set(['cache-control', 'content-encoding', 'content-language', 'link', 'vary']);

/** Makes every request to an address that a user or a page supplied. */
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
    let outgoing = firstRequest(request, this.options.userAgent);
    let permanent = true;
    const cookies = new ChainCookies();
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await request.beforeRequest?.(outgoing.url);
      const sent = cookies.addTo(withOriginHeaders(outgoing, request.originHeaders));
      const send = (): Promise<Received> => this.send(sent, request, clock);
      const received = await this.hosts.run(outgoing.url.host, send, request.signal);
      const { status, headers, body } = received;
      const getsFirstCookie = received.cookies.length > 0 && !cookies.addTo(outgoing).headers.cookie;
      const next = nextRequest(outgoing, received, request, getsFirstCookie);
      if (!next) return { status, headers, body, url: outgoing.url.href, permanent: permanent && redirects > 0 };
      permanent &&= status === 301 || status === 308;
      cookies.store(outgoing.url, received.cookies);
      outgoing = next;
    }
    throw new FetchError(
      'too_many_redirects',
      `More than ${MAX_REDIRECTS} redirects, the last to ${outgoing.url.host}.`,
    );
  }

  /** Requests that are under way or queued fail with the retryable code `connection`. */
  close(): void {
    this.closed = new FetchError('connection', 'The request was dropped because Feedlog is shutting down.');
    this.connections.close();
  }

  private async send(outgoing: HttpRequest, request: OutboundRequest, clock: { leftMs: number }): Promise<Received> {
    const { signal, timeoutMs } = request;
    const { host } = outgoing.url;
    const stop = new AbortController();
    const throwIfEnded = (): void => {
      signal?.throwIfAborted();
      stop.signal.throwIfAborted();
      if (this.closed) throw this.closed;
    };
    throwIfEnded();
    const started = performance.now();
    const abort = (): void => stop.abort();
    const timer = setTimeout(
      () => stop.abort(new FetchError('timeout', `${host} did not finish answering within ${timeoutMs / 1000} s.`)),
      Math.max(clock.leftMs, 1),
    );
    signal?.addEventListener('abort', abort);
    try {
      // Connecting does not heed the signal.
      const read = async (sending: Promise<HttpResponse>): Promise<Received> => {
        const response = await abortable(sending, stop.signal);
        return this.receive(response, outgoing, request).finally(() => discard(response));
      };
      const sent = await read(this.connections.send(outgoing, stop.signal)).catch((error: unknown) => {
        const isSloppy = toFetchError(error, host).code === 'bad_response' && outgoing.method === 'GET';
        if (!isSloppy) throw error;
        // When the lenient parser fails too, the strict one has named the cause better.
        return read(this.connections.sendLeniently(outgoing, stop.signal).catch(() => Promise.reject(error as Error)));
      });
      const encoding = sent.headers['content-encoding'];
      // A body that runs until the connection closes looks whole when it is we who closed it.
      throwIfEnded();
      const maxBytes = request.maxBytesFor?.(sent.headers) ?? request.maxBytes;
      return encoding ? { ...sent, body: await decompress(sent.body, encoding, host, maxBytes) } : sent;
    } catch (error) {
      throwIfEnded();
      throw toFetchError(error, host);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      clock.leftMs -= performance.now() - started;
    }
  }

  private async receive(response: HttpResponse, outgoing: HttpRequest, request: OutboundRequest): Promise<Received> {
    const { followRedirects = true, wantsBody } = request;
    const { host } = outgoing.url;
    const [status, headers] = [response.statusCode, singleValued(response.headers)];
    const head = { status, headers, cookies: [response.headers['set-cookie'] ?? []].flat() };
    const redirects = followRedirects && redirectedRequest(outgoing, status, headers.location);
    const isEmpty = status === 304 || status === 204 || outgoing.method === 'HEAD';
    // Discarding a body before its end costs an error and its stack, even if the body is empty.
    if (status === 304) await finished(response.body.resume());
    if (isEmpty || redirects || wantsBody?.(status, headers) === false) return { ...head, body: NO_BODY };
    const maxBytes = request.maxBytesFor?.(headers) ?? request.maxBytes;
    if (Number(headers['content-length']) > maxBytes) throw tooLarge(host, maxBytes);
    const download = this.budget.open();
    try {
      return { ...head, body: await readBody(response.body, host, maxBytes, download) };
    } finally {
      download.release();
    }
  }
}

/** The request to make after a response, unless that response is the answer. */
function nextRequest(
  outgoing: HttpRequest,
  { status, headers, body }: Received,
  { followRedirects = true, followPageRedirects }: OutboundRequest,
  getsFirstCookie: boolean,
): HttpRequest | undefined {
  if (!followRedirects) return undefined;
  // Some servers refuse every list of types.
  if (status === 406 && outgoing.headers.accept !== '*/*')
    return { ...outgoing, headers: { ...outgoing.headers, accept: '*/*' } };
  const isPage = followPageRedirects && status === 200 && /html|^$/i.test(headers['content-type'] ?? '');
  const target = isPage && pageRedirect({ url: outgoing.url.href, body, headers });
  if (!target) return redirectedRequest(outgoing, status, headers.location);
  // A page that reloads itself can only change if it has set a cookie.
  const isEnd = isSamePage(target, outgoing.url) && !getsFirstCookie;
  return isEnd ? undefined : redirectedRequest(outgoing, 303, target.href);
}

/** Closes the connection, unless the whole body has arrived. */
function discard({ body }: HttpResponse): void {
  body.on('error', () => undefined).destroy();
}

function singleValued(headers: HttpResponse['headers']): ResponseHeaders {
  const single = Object.entries(headers).map(([name, value]) =>
    Array.isArray(value) ? [name, LIST_HEADERS.has(name) ? value.join(', ') : value[0]] : [name, value],
  );
  return Object.fromEntries(single) as ResponseHeaders;
}
