import { setImmediate as nextTick } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { buildConnector, type Dispatcher, Pool } from 'undici';
import { FetchError, toFetchError } from './fetch-error.js';
import { Guard } from './guard.js';
import type { HttpRequest } from './http-request.js';
import type { Networks } from './networks.js';

export const CONNECTIONS_PER_HOST = 6;
export const MAX_IDLE_ORIGINS = 128;
const CONNECT_TIMEOUT_MS = 15_000;
const IDLE_MS = 4000;
const MAX_HEADER_BYTES = 64 * 1024;

/** An undici pool for each origin in recent use. Its Agent would put no bound on the idle sockets of all origins. */
export class Connections {
  /** Includes the pools that were evicted and still have requests under way. */
  private readonly open = new Set<Pool>();
  private closed = false;
  private readonly pools: LRUCache<string, Pool>;

  constructor(networks: Networks) {
    const options: Pool.Options = {
      connect: guardedConnector(networks),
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
  async send({ url, method, headers, body }: HttpRequest, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    // undici frees a connection one tick after its response, and would open a second one before that.
    await nextTick();
    const request = (): Promise<Dispatcher.ResponseData> =>
      this.pools.memo(url.origin).request({ path: url.pathname + url.search, method, headers, body, signal });
    const mayReuse = Boolean(this.pools.peek(url.origin)?.stats.free);
    return request().catch((error: unknown) => {
      // A server may close an idle connection just as it is used again.
      const wasStale = mayReuse && !signal.aborted && toFetchError(error, url.host).code === 'connection';
      if (wasStale && method === 'GET') return request();
      throw error;
    });
  }

  /** Destroys every socket. */
  close(): void {
    this.closed = true;
    this.pools.clear();
    for (const pool of this.open) void pool.destroy();
  }
}

/** Opens sockets inside the allowed networks only. */
function guardedConnector(networks: Networks): buildConnector.connector {
  const guard = new Guard(networks);
  // Without a shared context, Node builds one for each connection.
  const options = { ...guard.socketOptions, secureContext: createSecureContext() };
  const connect = buildConnector({ ...options, timeout: CONNECT_TIMEOUT_MS, maxCachedSessions: MAX_IDLE_ORIGINS });
  // undici holds TLS sessions weakly, so they can be resumed only while something else holds them.
  const sessions = new LRUCache<string, Buffer>({ max: MAX_IDLE_ORIGINS });
  return (target, done) => {
    try {
      guard.checkLiteral(target.hostname);
    } catch (error) {
      return queueMicrotask(() => done(error as Error, null));
    }
    connect(target, (...result) => {
      result[1]?.on('session', (session: Buffer) => sessions.set(target.hostname, session));
      done(...result);
    });
  };
}
