import { parse, serialize } from 'cookie';
import type { FastifyRequest } from 'fastify';
import type { Settings } from '../../../platform/config/settings.js';
import { publicUrl } from '../../../platform/http/origin.js';

/** A cookie that scripts cannot read. Over HTTPS its name has the prefix `__Host-`, so no other host of the domain can set it. */
export class HttpOnlyCookie {
  constructor(
    private readonly name: string,
    private readonly sameSite: 'strict' | 'lax',
  ) {}

  read(settings: Settings, request: FastifyRequest): string | undefined {
    const { cookie } = request.headers;
    return cookie ? parse(cookie)[this.formFor(settings, request).name] : undefined;
  }

  /** The value of a `Set-Cookie` header. */
  setting(settings: Settings, request: FastifyRequest, value: string, expires: Date): string {
    const { name, secure } = this.formFor(settings, request);
    return serialize(name, value, { httpOnly: true, sameSite: this.sameSite, secure, path: '/', expires });
  }

  clearing(settings: Settings, request: FastifyRequest): string {
    return this.setting(settings, request, '', new Date(0));
  }

  private formFor(settings: Settings, request: FastifyRequest): { name: string; secure: boolean } {
    const secure = publicUrl(settings, request).startsWith('https:');
    return { name: secure ? `__Host-${this.name}` : this.name, secure };
  }
}

/** Holds a login token. */
export const sessionCookie = new HttpOnlyCookie('feedlog_session', 'strict');

/**
 * Whether a browser's request came from a page of this server. `SameSite` alone would also trust other ports and
 * subdomains. A page of another origin cannot add `Feedlog-Client` to a request that has cookies, as CORS never allows that.
 */
export function isFromOwnPage({ method, headers }: FastifyRequest): boolean {
  const site = headers['sec-fetch-site'];
  if (site === 'cross-site' || site === 'same-site') return false;
  return method === 'GET' || method === 'HEAD' || headers['feedlog-client'] === 'web';
}

/** The login token in the session cookie, unless another site's page caused the request. */
export function sessionToken(settings: Settings, request: FastifyRequest): string | undefined {
  return isFromOwnPage(request) ? sessionCookie.read(settings, request) : undefined;
}
