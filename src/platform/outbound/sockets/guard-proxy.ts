import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { toFetchError, type FetchError } from '../requests/fetch-error.js';
import { guardedConnect, socketHost } from './guard.js';
import type { Networks } from './networks.js';

export interface GuardProxyOptions {
  networks: Networks;
  /** The most that may be downloaded through it, in all. Past that, `onTooLarge` is called and the tunnel is cut. */
  maxBytes: number;
  onTooLarge: () => void;
}

const MAX_TUNNELS = 256;
// RFC 1928. Chromium sends every host as a name, IP literals too, so no other type of address is read.
const CONNECT_BY_NAME = Buffer.from([5, 1, 0, 3]);
const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);

/**
 * A SOCKS5 proxy on loopback that connects only inside the allowed networks. It carries TCP whatever is in it, so
 * HTTP, TLS and WebSockets take the same path. Each rendered page has its own.
 */
export class GuardProxy {
  private readonly server = createServer({ noDelay: true }, (client) => this.serve(client));

  private readonly sockets = new Set<Socket>();
  private readonly failures = new Map<string, FetchError>();
  private received = 0;

  constructor(private readonly options: GuardProxyOptions) {
    this.server.maxConnections = MAX_TUNNELS;
  }

  /** Starts it, and gives its `socks5://` address. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `socks5://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Why a connection to this URL's host failed. The browser only learns that one did. */
  failure(url: URL): FetchError | undefined {
    return this.failures.get(socketHost(url));
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private serve(client: Socket): void {
    this.track(client);
    this.tunnel(client).catch(() => client.destroy());
  }

  private async tunnel(client: Socket): Promise<void> {
    const { host, port } = await handshake(client);
    const upstream = await this.reach(host, port, client);
    upstream.on('data', (chunk: Buffer) => {
      this.received += chunk.length;
      if (this.received <= this.options.maxBytes) return;
      this.options.onTooLarge();
      client.destroy();
    });
    upstream.on('error', () => client.destroy());
    client.write(CONNECTED);
    client.pipe(upstream).pipe(client);
  }

  private async reach(host: string, port: number, client: Socket): Promise<Socket> {
    try {
      const upstream = this.track(await guardedConnect(this.options.networks, host, port));
      if (client.destroyed) upstream.destroy();
      client.on('close', () => upstream.destroy());
      return upstream;
    } catch (error) {
      this.failures.set(host, toFetchError(error, host));
      throw error;
    }
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }
}

async function handshake(client: Socket): Promise<{ host: string; port: number }> {
  const methods = (await take(client, 2)).readUInt8(1);
  await take(client, methods);
  client.write(NO_AUTHENTICATION);
  const head = await take(client, 5);
  const length = head.readUInt8(4);
  if (!head.subarray(0, 4).equals(CONNECT_BY_NAME) || length === 0) throw new Error('Not a SOCKS5 CONNECT by name.');
  const target = await take(client, length + 2);
  return { host: target.toString('latin1', 0, length), port: target.readUInt16BE(length) };
}

async function take(socket: Socket, size: number): Promise<Buffer> {
  const bytes = socket.read(size) as Buffer | null;
  if (bytes) return bytes;
  // Each message of the handshake is one small write, so it is whole once any of it has come.
  await once(socket, 'readable');
  const late = socket.read(size) as Buffer | null;
  if (!late) throw new Error('The SOCKS5 message is incomplete.');
  return late;
}
