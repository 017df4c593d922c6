import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach } from '@jest/globals';

const running: Server[] = [];

afterEach(() => {
  for (const server of running.splice(0)) server.close().closeAllConnections();
});

/** Starts an HTTP server on loopback that lasts for one test, and records what reaches it. */
export async function loopback(handler: RequestListener, host = '127.0.0.1') {
  const server = createServer(handler);
  running.push(server);
  await once(server.listen(0, host), 'listening');
  const { port } = server.address() as AddressInfo;
  const seen = { server, port, url: `http://${host}:${port}`, requests: [] as IncomingMessage[], connections: 0 };
  server.on('connection', () => seen.connections++).on('request', (request) => seen.requests.push(request));
  return seen;
}
