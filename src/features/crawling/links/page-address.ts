import { withoutTracking } from '../../../platform/html/tracking.js';
import { webUrl } from '../../../platform/outbound/requests/http-request.js';
import { sha256 } from '../../../platform/primitives/ids.js';

const SESSION_PARAMETER = /^(?:phpsessid|jsessionid|sessionid)=/i;
const INDEX_OF_FOLDER = /\/(?:index\.(?:html?|php))?$/;
/** The 52 bits that a number holds exactly. */
const KEY_DIGITS = 13;

/** The address that is fetched for a link: with no credentials, fragment or tracking parameters. */
export function pageAddress(link: string): URL | undefined {
  const url = webUrl(withoutTracking(link));
  if (url) url.username = url.password = url.hash = '';
  return url;
}

/** The host and port, whichever the scheme, and with or without `www.`. */
export function siteOf({ host }: URL): string {
  return host.replace(/^www\./, '');
}

/** A hash that is the same for all the usual spellings of one page's address. */
export function pageKey(address: string, ignoreQuery: boolean): number {
  const url = new URL(withoutTracking(address));
  const path = url.pathname.replace(/;jsessionid=\w+$/i, '').replace(INDEX_OF_FOLDER, '');
  url.searchParams.sort();
  const parameters = ignoreQuery ? [] : url.search.slice(1).split('&');
  const query = parameters.filter((parameter) => !SESSION_PARAMETER.test(parameter)).join('&');
  return parseInt(sha256(`${siteOf(url)}${withUniformEscapes(path)}?${query}`).slice(0, KEY_DIGITS), 16);
}

/** As RFC 3986 normalises them: unreserved characters are not escaped, and hexadecimal digits are in upper case. */
function withUniformEscapes(path: string): string {
  return path.replace(/%([\da-f]{2})/gi, (escape, hex: string) => {
    const character = String.fromCharCode(parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : escape.toUpperCase();
  });
}

/** robots.txt may forbid one spelling of an address and allow another, so a forbidden one does not stand for its page. */
export function disallowedKey(address: string): number {
  return -pageKey(address, false);
}
