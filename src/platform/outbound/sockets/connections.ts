import { setImmediate as nextTick } from 'node:timers/promises';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Pool } from 'undici';
import { FetchError, toFetchError } from '../requests/fetch-error.js';
import { connected, guardedConnect, socketHost } from './guard.js';
import type { HttpRequest, HttpResponse } from '../requests/http-request.js';
import type { Networks } from './networks.js';
import { lenientRequest, MAX_HEADER_BYTES } from './lenient-request.js';

export const CONNECTIONS_PER_HOST = 6;
export const MAX_IDLE_ORIGINS = 128;

const IDLE_MS = 4000;

/** An undici pool for each origin in recent use. Its Agent would put no bound on the idle sockets of all origins. */
export class Connections {
  /** Includes the pools that were evicted and still have requests under way. */
  private readonly open = new Set<Pool>();
  private readonly lenientSockets = new Set<Socket>();
  private closed = false;
  private readonly pools: LRUCache<string, Pool>;

  private readonly openSocket: (url: URL) => Promise<Socket>;

  constructor(networks: Networks) {
    this.openSocket = socketOpener(networks);
    const options: Pool.Options = {
      connect: ({ protocol, host }, done) =>
        void this.openSocket(new URL(`${protocol}//${host}`)).then(
          (socket) => done(null, socket),
          (error: Error) => done(error, null),
        ),
      connections: CONNECTIONS_PER_HOST,
      keepAliveMaxTimeout: IDLE_MS,
      maxHeaderSize: MAX_HEADER_BYTES,
      // The caller has one deadline for the whole request.
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    this.pools = new LRUCache({
      max: MAX_IDLE_ORIGINS,
      memoMethod: (origin) => {
        if (this.closed) throw new FetchError('connection', 'No more connections are made.');
        const pool = new Pool(origin, options);
        this.open.add(pool);
        return pool;
      },
      // Requests that are under way finish first.
      dispose: (pool) => pool.close(() => this.open.delete(pool)),
    });
  }

  /** Gives the response once its headers have come. */
  async send({ url, method, headers, body }: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    // undici frees a connection one tick after its response, and would open a second one before that.
    await nextTick();
    const request = (): Promise<HttpResponse> =>
      this.pools.memo(url.origin).request({ path: url.pathname + url.search, method, headers, body, signal });
    const mayReuse = Boolean(this.pools.peek(url.origin)?.stats.free);
    return request().catch((error: unknown) => {
      // A server may close an idle connection just as it is used again.
      const wasStale = mayReuse && !signal.aborted && toFetchError(error, url.host).code === 'connection';
      if (wasStale && method === 'GET') return request();
      throw error;
    });
  }

  /** As `send`, for a server whose answer undici refuses, on a connection of its own. */
  async sendLeniently(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const socket = await this.openSocket(request.url);
    this.lenientSockets.add(socket.on('close', () => this.lenientSockets.delete(socket)));
    if (this.closed) socket.destroy();
    return lenientRequest(socket, request, signal);
  }

  /** Destroys every socket. */
  close(): void {
    this.closed = true;
    this.pools.clear();
    for (const pool of this.open) void pool.destroy();
    for (const socket of this.lenientSockets) socket.destroy();
  }
}

/** Opens sockets inside the allowed networks only, with TLS where the URL asks for it. */
function socketOpener(networks: Networks): (url: URL) => Promise<Socket> {
  // Without a shared context, Node builds one for each connection.
  const secureContext = tls.createSecureContext();
  const sessions = new LRUCache<string, Buffer>({ max: MAX_IDLE_ORIGINS });
  return async (url) => {
    const [host, isSecure] = [socketHost(url), url.protocol === 'https:'];
    const socket = await guardedConnect(networks, host, Number(url.port) || (isSecure ? 443 : 80));
    if (!isSecure) return socket;
    const servername = isIP(host) ? undefined : host;
    const secure = tls.connect({
      socket,
      host,
      servername,
      secureContext,
      ALPNProtocols: ['http/1.1'],
      session: sessions.get(url.origin),
    });
    secure.on('session', (session: Buffer) => sessions.set(url.origin, session));
    return connected(secure, 'secureConnect').catch((error: unknown) => {
      sessions.delete(url.origin);
      throw error;
    });
  };
}
