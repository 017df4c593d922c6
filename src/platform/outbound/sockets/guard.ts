import dns, { type LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { blockedAddress } from '../requests/fetch-error.js';
import { isAllowed, type Networks } from './networks.js';
import { tunnel } from './tunnel.js';

const CONNECT_TIMEOUT_MS = 15_000;
/** Node gives up on an address after 250 ms by default, which is less than a distant host needs. */
const ATTEMPT_TIMEOUT_MS = 2000;

/** A URL's host as a socket takes it: an IPv6 address has no brackets. */
export function socketHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/**
 * Connects to a host, if it is inside the allowed networks. The socket goes to the very addresses that were checked, so a
 * name cannot change in between.
 */
export async function guardedConnect(networks: Networks, host: string, port: number): Promise<Socket> {
  const family = isIP(host);
  const found = family ? [{ address: host, family }] : await resolve(host);
  const allowed = found.filter(({ address }) => isAllowed(networks, address));
  // A proxy may have no route to IPv6.
  const first = allowed.find((each) => each.family === 4) ?? allowed[0];
  if (!first) throw blockedAddress(host);
  if (networks.proxy) return tunnel(networks.proxy, first.address, port, AbortSignal.timeout(CONNECT_TIMEOUT_MS));

  const lookup: LookupFunction = (_host, _options, done) => process.nextTick(done, null, allowed);
  const socket = connect({
    host,
    port,
    lookup,
    noDelay: true,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ATTEMPT_TIMEOUT_MS,
  });
  return connected(socket, 'connect');
}

/** Waits for a socket's `event`, and destroys the socket if that takes too long. */
export async function connected(socket: Socket, event: 'connect' | 'secureConnect'): Promise<Socket> {
  const timer = setTimeout(
    () => socket.destroy(Object.assign(new Error('Timed out.'), { code: 'ETIMEDOUT' })),
    CONNECT_TIMEOUT_MS,
  );
  await once(socket, event).finally(() => clearTimeout(timer));
  return socket;
}

function resolve(host: string): Promise<LookupAddress[]> {
  return promisify(dns.lookup)(host, { all: true, hints: dns.ADDRCONFIG });
}
