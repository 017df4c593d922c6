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

function resolve(address: string, base: string, schemes: RegExp): string | null {
  // Parsing the base costs as much as parsing the address, and most addresses do not need it.
  const isAbsolute = address.startsWith('https://') || address.startsWith('http://');
  const url = isAbsolute ? URL.parse(address) : URL.parse(address, base);
  // A private feed may repeat its own password in its links.
  if (url?.username || url?.password) url.username = url.password = '';
  return url && schemes.test(url.href) ? url.href : null;
}
