import net, { type Socket } from 'node:net';
import tls from 'node:tls';
import { LRUCache } from 'lru-cache';
import { FetchError } from './fetch-error.js';
import { Guard, socketHost } from './guard.js';
import type { Networks } from './networks.js';

const CONNECT_TIMEOUT_MS = 15_000;
const IDLE_MS = 4000;
const MAX_IDLE_ORIGINS = 128;

/**
 * Guarded connections, each lent to one request at a time. Node's Agent would not do: it puts no bound on the idle
 * sockets of all hosts together, and adds a sixth to the cost of a bare request on a new connection.
 */
export class Connections {
  private readonly guard: Guard;
  private readonly open = new Set<Socket>();
  private readonly idle = new LRUCache<string, Socket[]>({
    max: MAX_IDLE_ORIGINS,
    dispose: (sockets) => sockets.forEach((socket) => socket.destroy()),
  });
  private readonly sessions = new LRUCache<string, Buffer>({ max: MAX_IDLE_ORIGINS });
  /** One for all, or Node builds one for each connection. */
  private secureContext?: tls.SecureContext;
  private closed = false;

  constructor(networks: Networks) {
    this.guard = new Guard(networks);
  }

  /** An idle connection to the origin, if there is one. */
  reuse(origin: string): Socket | undefined {
    const waiting = this.idle.get(origin);
    let socket = waiting?.pop();
    while (socket && !socket.writable) socket = waiting?.pop();
    return socket?.off('data', hangUp).setTimeout(0).ref();
  }

  /** A new connection. It becomes idle whenever Node's HTTP client has read a whole answer and may send another request. */
  connect(url: URL): Socket {
    const { protocol, port, origin } = url;
    const host = socketHost(url);
    if (this.closed) throw new FetchError('connection', 'No more connections are made.');
    this.guard.checkLiteral(host);
    const isSecure = protocol === 'https:';
    const target = { host, port: Number(port) || (isSecure ? 443 : 80), ...this.guard.socketOptions };
    const socket = isSecure ? this.secure(target, origin) : net.connect(target);
    let connected = false;
    this.open.add(socket);
    return socket
      .setTimeout(CONNECT_TIMEOUT_MS)
      .on(isSecure ? 'secureConnect' : 'connect', () => {
        connected = true;
        socket.setTimeout(0).setNoDelay();
      })
      .on('timeout', () =>
        socket.destroy(connected ? undefined : new FetchError('timeout', `Connecting to ${url.host} timed out.`)),
      )
      .on('free', () => this.keep(origin, socket))
      .on('error', () => this.sessions.delete(origin))
      .on('close', () => this.open.delete(socket));
  }

  close(): void {
    this.closed = true;
    for (const socket of this.open) socket.destroy();
  }

  private secure(target: net.TcpNetConnectOpts & { host: string }, origin: string): Socket {
    const socket = tls.connect({
      ...target,
      servername: net.isIP(target.host) ? undefined : target.host,
      ALPNProtocols: ['http/1.1'],
      secureContext: (this.secureContext ??= tls.createSecureContext()),
      session: this.sessions.get(origin),
    });
    return socket.on('session', (session: Buffer) => this.sessions.set(origin, session));
  }

  private keep(origin: string, socket: Socket): void {
    // As Node's Agent does, or the socket would keep its last request, and with it the whole answer.
    Object.assign(socket, { _httpMessage: null });
    // Bytes that nobody asked for must not pass for the next answer.
    socket.on('data', hangUp).setTimeout(IDLE_MS).unref();
    if (!this.idle.get(origin)?.push(socket)) this.idle.set(origin, [socket]);
  }
}

function hangUp(this: Socket): void {
  this.destroy();
}
