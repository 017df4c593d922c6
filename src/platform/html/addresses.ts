import { withoutTracking } from './tracking.js';

const WEB = /^https?:/;
export const LINK_SCHEMES = 'http https ftp mailto tel sms geo magnet xmpp irc ircs gemini gopher'.split(' ');
const LINKABLE = new RegExp(`^(?:${LINK_SCHEMES.join('|')}):`);
// SVG is left out, for it can hold scripts.
const INLINE_IMAGE = /^data:image\/(?:png|gif|jpe?g|webp|avif);base64,[\w+/=%\s]*$/i;
// An address runs to the next space, commas included, unless it ends in one.
const SRCSET_CANDIDATE = /([^\s,]\S*)(?:(?<=,)|([^,]*))/g;
const MAX_CANDIDATES = 50;
const SRCSET_SIZE = /^(?:\d+(?:\.\d+)?[wx])?$/;

/** The absolute http or https form of an address, or null if it has none. */
export function webAddress(address: string, base: string): string | null {
  return address.trim() === '' ? null : resolve(address, base, WEB);
}

/** As `webAddress`, and also the schemes that only open another program, such as `mailto:`. */
export function linkAddress(address: string, base: string): string | null {
  return resolve(address, base, LINKABLE);
}

/** As `linkAddress`, without tracking parameters: the address of a link that a reader may follow. */
export function cleanLink(address: string, base: string): string | null {
  const url = linkAddress(address, base);
  return url && withoutTracking(url);
}

/** Where some HTML was published. */
export interface Origin {
  /** What its relative addresses are resolved against. */
  baseUrl: string;
  /** The address of its own page. */
  pageUrl: string;
}

/** The fragment of a link that leads to a place in its own page, however it spells that page's address. */
export function ownFragment(href: string | undefined, { baseUrl, pageUrl }: Origin): string | undefined {
  const at = href?.indexOf('#') ?? -1;
  if (href === undefined || at < 0) return undefined;
  const pageOf = (address: string): string | undefined =>
    cleanLink(address, baseUrl)?.replace(/^https?:\/\/(?:www\.)?|\/?(?:#.*)?$/g, '');
  const page = href.slice(0, at).trim();
  return page === '' || pageOf(page) === (pageOf(pageUrl) ?? '') ? href.slice(at + 1).trim() || undefined : undefined;
}

export function imageAddress(address: string, base: string): string | null {
  return INLINE_IMAGE.test(address) ? address : webAddress(address, base);
}

export function absoluteSrcset(srcset: string, base: string): string | null {
  const candidates: string[] = [];
  for (const [, address = '', size = ''] of srcset.matchAll(SRCSET_CANDIDATE)) {
    const url = webAddress(address.endsWith(',') ? address.slice(0, -1) : address, base);
    if (url !== null && SRCSET_SIZE.test(size.trim())) candidates.push(`${url} ${size.trim()}`.trim());
    if (candidates.length === MAX_CANDIDATES) break;
  }
  return candidates.join(', ') || null;
}

/** The address of the largest image that a `srcset` offers, as it was written. */
export function largestOf(srcset: string): string | undefined {
  let [largest, largestSize]: [string | undefined, number] = [undefined, 0];
  for (const [, address = '', written = ''] of srcset.matchAll(SRCSET_CANDIDATE)) {
    const size = SRCSET_SIZE.test(written.trim()) ? Number.parseFloat(written) || 1 : 0;
    if (size <= largestSize || /^(?!https?:)[a-z]+:/i.test(address)) continue;
    [largest, largestSize] = [address.replace(/,$/, ''), size];
  }
  return largest;
}

function resolve(address: string, base: string, schemes: RegExp): string | null {
  // Parsing the base costs as much as parsing the address, and most addresses do not need it.
  const isAbsolute = address.startsWith('https://') || address.startsWith('http://');
  const href = (isAbsolute ? URL.parse(address) : URL.parse(address, base))?.href;
  return href !== undefined && schemes.test(href) ? withoutLogin(href) : null;
}

/** A private feed may repeat its own password in its links. */
export function withoutLogin(url: string): string {
  return url.includes('@') ? url.replace(/^([a-z]+:\/\/)[^/?#]*@/i, '$1') : url;
}

/** As `linkAddress`, but a login stays in the address, which therefore must not be stored or shown. */
export function linkAddressWithLogin(address: string, base: string): string | null {
  const href = (/^https?:\/\//.test(address) ? URL.parse(address) : URL.parse(address, base))?.href;
  return href !== undefined && LINKABLE.test(href) ? href : null;
}
