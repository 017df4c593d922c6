import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { FetchError } from '../requests/fetch-error.js';
import { basicAuthorization, takeCredentials } from '../requests/http-request.js';

/** Has an HTTP proxy connect to an IP address. Given a name, the proxy would resolve it again, out of the guard's sight. */
export async function tunnel(proxy: URL, ip: string, port: number, signal: AbortSignal): Promise<Socket> {
  const url = new URL(proxy);
  const login = takeCredentials(url);
  const path = `${isIPv6(ip) ? `[${ip}]` : ip}:${port}`;
  const headers = { host: path, ...(login && { 'proxy-authorization': basicAuthorization(login) }) };
  const connecting = once(request(url, { method: 'CONNECT', path, headers, agent: false, signal }).end(), 'connect');
  const [{ statusCode }, socket] = (await connecting.catch((error: NodeJS.ErrnoException) => {
    if (signal.aborted) throw new FetchError('timeout', 'Connecting through the proxy at FETCH_PROXY timed out.');
    throw new FetchError('connection', `The proxy at FETCH_PROXY cannot be reached (${error.code}).`);
  })) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new FetchError('connection', `The proxy at FETCH_PROXY answered ${statusCode} when asked for port ${port}.`);
}
