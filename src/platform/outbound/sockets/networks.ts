import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = [Address, number];

/** Where feeds, pages and webhooks may be. */
export interface Networks {
  readonly public: boolean;
  readonly ranges: readonly Range[];
  /** An HTTP proxy through which they are all reached. */
  readonly proxy?: URL;
}

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
// Looks public, but is the platform's own endpoint inside every Azure machine.
const AZURE_PLATFORM = ipaddr.IPv4.parseCIDR('168.63.129.16/32');

/** Reads FETCH_NETWORKS: `public`, CIDR ranges and single addresses, comma-separated. Throws on a bad part. */
export function parseNetworks(setting: string): Networks {
  const parts = setting
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean);
  if (parts.length === 0) throw new Error('No network is named. Give "public", CIDR ranges or both.');
  const ranges = parts.filter((part) => part.toLowerCase() !== 'public').map(parseRange);
  return { public: ranges.length < parts.length, ranges };
}

function parseRange(part: string): Range {
  const [, text = '', prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(part) ?? [];
  const width = isIP(text) === 4 ? 32 : 128;
  const bits = Number(prefix ?? width);
  if (!isIP(text) || bits > width) {
    throw new Error(`"${part}" is neither "public" nor a CIDR range such as 192.168.1.0/24.`);
  }
  const address = ipaddr.process(text);
  const isMapped = width === 128 && address.kind() === 'ipv4';
  if (!isMapped) return [address, bits];
  return bits >= 96 ? [address, bits - 96] : [ipaddr.parse(text), bits];
}

/** Whether an IP address may be connected to. Anything that is not an IP address may not. */
export function isAllowed(networks: Networks, ip: string): boolean {
  if (!isIP(ip) || !ipaddr.isValid(ip)) return false;
  // An IPv4-mapped address reaches the IPv4 host, so it is judged as that.
  const address = ipaddr.process(ip);
  if (networks.ranges.some((range) => range[0].kind() === address.kind() && address.match(range))) return true;
  return networks.public && isPublic(address);
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast' && !address.match(AZURE_PLATFORM);
  // A gateway forwards these to the IPv4 address inside them.
  if (address.match(NAT64)) return isPublic(new ipaddr.IPv4(address.toByteArray().slice(12)));
  if (address.range() === '6to4') return isPublic(new ipaddr.IPv4(address.toByteArray().slice(2, 6)));
  return address.range() === 'unicast' && address.match(GLOBAL_UNICAST);
}
