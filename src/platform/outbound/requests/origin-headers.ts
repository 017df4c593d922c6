import { type HttpRequest, keepsCredentials } from './http-request.js';

/** Headers that may hold secrets, and the address whose origin alone may see them. */
export interface OriginHeaders {
  url: string;
  headers: Record<string, string>;
}

/** Those of `given` that a request to `url` may carry, by lower-case name. The same host over https gets them too. */
export function headersFor(url: URL, given: OriginHeaders | undefined): Record<string, string> {
  if (!given || !keepsCredentials(new URL(given.url), url)) return {};
  return Object.fromEntries(Object.entries(given.headers).map(([name, value]) => [name.toLowerCase(), value]));
}

export function withOriginHeaders(request: HttpRequest, given: OriginHeaders | undefined): HttpRequest {
  return given ? { ...request, headers: { ...request.headers, ...headersFor(request.url, given) } } : request;
}

/** One Cookie header from two. Where both have a name, the newer one counts. */
export function mergeCookies(older: string | undefined, newer: string): string {
  const nameOf = (pair: string): string | undefined => pair.split('=')[0]?.trim();
  const replaced = new Set(newer.split(';').map(nameOf));
  const kept = (older ?? '').split(/; */).filter((pair) => pair !== '' && !replaced.has(nameOf(pair)));
  return [...kept, newer].join('; ');
}
