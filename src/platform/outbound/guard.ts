import dns from 'node:dns';
import { isIP, type LookupFunction, type TcpNetConnectOpts } from 'node:net';
import { blockedAddress } from './fetch-error.js';
import { isAllowed, type Networks } from './networks.js';

/** A URL's host as a socket takes it: an IPv6 address has no brackets. */
export function socketHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/**
 * Keeps sockets inside the allowed networks. Both halves are needed, as Node skips `lookup` for an IP literal.
 * The socket connects to the very addresses that were checked, so a name cannot change in between.
 */
export class Guard {
  readonly socketOptions: Pick<TcpNetConnectOpts, 'lookup' | 'autoSelectFamily' | 'autoSelectFamilyAttemptTimeout'>;

  constructor(private readonly networks: Networks) {
    // Node gives up on an address after 250 ms by default, which is less than a distant host needs.
    this.socketOptions = { lookup: this.lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2000 };
  }

  /** Throws for an IP literal (without brackets) that is not allowed. Call it before connecting. */
  checkLiteral(hostname: string): void {
    if (isIP(hostname) && !isAllowed(this.networks, hostname)) throw blockedAddress(hostname);
  }

  // `autoSelectFamily` makes Node ask for all addresses.
  private readonly lookup: LookupFunction = (hostname, options, done) => {
    dns.lookup(hostname, { ...options, all: true }, (error, addresses) => {
      if (error) return done(error, []);
      const allowed = addresses.filter(({ address }) => isAllowed(this.networks, address));
      done(allowed.length > 0 ? null : blockedAddress(hostname), allowed);
    });
  };
}
