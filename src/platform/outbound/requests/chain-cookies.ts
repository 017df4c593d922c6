import { CookieJar } from 'tough-cookie';
import type { HttpRequest } from './http-request.js';
import { mergeCookies } from './origin-headers.js';

/** From one answer. RFC 6265 asks for this many, and each takes time on the main thread. */
const MAX_COOKIES = 50;

/** The cookies of one chain of redirects. Some servers give content only to a client that sends their cookie back. */
export class ChainCookies {
  /** By port, which cookies themselves ignore: two services on one machine must not see each other's. */
  private readonly jars = new Map<string, CookieJar>();

  store(url: URL, setCookie: string[]): void {
    const jar = this.jars.get(url.port) ?? new CookieJar();
    for (const cookie of setCookie.slice(0, MAX_COOKIES)) jar.setCookieSync(cookie, url.href, { ignoreError: true });
    this.jars.set(url.port, jar);
  }

  addTo(request: HttpRequest): HttpRequest {
    const cookie = this.jars.get(request.url.port)?.getCookieStringSync(request.url.href);
    if (!cookie) return request;
    return { ...request, headers: { ...request.headers, cookie: mergeCookies(request.headers.cookie, cookie) } };
  }
}
