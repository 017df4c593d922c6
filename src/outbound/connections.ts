import { createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { buildConnector, Client } from 'undici';
import { Guard } from './guard.js';
import type { Networks } from './networks.js';

const CONNECT_TIMEOUT_MS = 15_000;
const IDLE_MS = 4000;
const MAX_IDLE_ORIGINS = 128;
// Made once: undici would otherwise spend a tenth of a small request on this error's stack.
const NOT_NEEDED = new Error('The connection is no longer needed.');

/**
 * Guarded connections, each lent to one request at a time. undici's Agent would not do: it holds an aborted
 * request until its connection is made, and puts no bound on idle sockets.
 */
export class Connections {
  private readonly options: Client.Options;
  private readonly lent = new Set<Client>();
  private readonly idle = new LRUCache<string, Client[]>({
    max: MAX_IDLE_ORIGINS,
    dispose: (clients) => clients.forEach((client) => client.destroy(NOT_NEEDED, () => undefined)),
  });

  constructor(networks: Networks) {
    const guard = new Guard(networks);
    const options = { ...guard.socketOptions, timeout: CONNECT_TIMEOUT_MS, keepAlive: false };
    const plain = buildConnector(options);
    let secure: buildConnector.connector | undefined;
    this.options = {
      connect: (target, done) => {
        guard.checkLiteral(target.hostname);
        if (target.protocol === 'http:') return plain(target, done);
        // One context for all, or Node builds one for each connection.
        secure ??= buildConnector({ ...options, secureContext: createSecureContext() });
        secure(target, done);
      },
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      maxHeaderSize: 64 * 1024,
    };
  }

  borrow(origin: string): Client {
    const client = this.idle.get(origin)?.pop() ?? new Client(origin, this.options);
    this.lent.add(client);
    return client;
  }

  giveBack(origin: string, client: Client): void {
    this.lent.delete(client);
    if (client.destroyed) return;
    const waiting = this.idle.get(origin);
    if (waiting) waiting.push(client);
    else this.idle.set(origin, [client]);
  }

  async close(reason: Error): Promise<void> {
    this.idle.clear();
    await Promise.all([...this.lent].map((client) => client.destroy(reason)));
  }
}
