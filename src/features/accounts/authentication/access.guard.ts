import { type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuthGuard } from '@nestjs/passport';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LogTail, TailBehind } from '../../../platform/event-log/log-tail.js';
import { ACCESS, type Access, OPERATOR } from '../../../platform/http/access.js';
import { Admission } from '../../../platform/http/server/admission.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { Forbidden, Unauthorised, Unavailable } from '../../../platform/primitives/problems.js';
import { userOfToken } from '../account/secrets.js';
import { scopeAllows } from '../api-keys/scopes.js';
import { logFailedLogin } from './failed-logins.js';
import { Settings } from '../../../platform/config/settings.js';
import { sessionToken } from './cookies.js';

const USER_REQUESTS: RateLimit = { what: 'requests for one user', perMinute: 6000 };
const ANONYMOUS_REQUESTS: RateLimit = { what: 'requests without a valid token from one address', perMinute: 600 };

/** Guards every route: identifies the caller, counts the request, and checks the route's `Access` and the key's scope. */
@Injectable()
export class AccessGuard extends AuthGuard('bearer') {
  constructor(
    private readonly reflector: Reflector,
    private readonly tail: LogTail,
    private readonly limits: RateLimits,
    private readonly admission: Admission,
    private readonly settings: Settings,
  ) {
    super();
  }

  override async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler()) ?? 'user';
    if (access === 'anyone') return true;
    // A token that was revoked on another node must be refused here. While the log is down, reads carry on without this.
    await this.tail.catchUp().catch((error: unknown) => {
      if (error instanceof TailBehind || !(error instanceof Unavailable)) throw error;
    });
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const authorization = this.authorizationOf(request);
    if (authorization) await super.canActivate(context);
    // Caches keep answers to a request with a cookie, unlike one with `Authorization`. A route may still set its own rule.
    if (authorization && request.headers.cookie)
      context.switchToHttp().getResponse<FastifyReply>().header('cache-control', 'no-store');
    const { user } = request;
    if (!user && mayGuessOperatorToken(authorization, access)) logFailedLogin(request.ip, 'token');
    if (!user) await this.limits.take(ANONYMOUS_REQUESTS, request.ip);
    else if (user.id !== OPERATOR) await this.limits.take(USER_REQUESTS, user.id);
    this.admission.admit(request);

    if (access === 'public') return true;
    if (!user) {
      throw new Unauthorised(
        authorization
          ? 'Authorization: the token is unknown, expired or revoked, or its account is disabled. POST /token gives a new one.'
          : 'Authorization: send "Bearer TOKEN", with a token from POST /token.',
      );
    }
    if (access === 'operator' && user.id !== OPERATOR) throw new Forbidden("This route takes the operator's token.");
    if (access === 'user' && user.id === OPERATOR)
      throw new Forbidden("This route takes a user's token, not the operator's.");
    if (!scopeAllows(user.scope, request.method, request.routeOptions.url))
      throw new Forbidden(`This API key's scope is "${user.scope}", which does not include this route.`);
    return true;
  }

  /** Passport is shown a header alone, so that it never takes a token from an address, where logs would keep it. */
  override getRequest(context: ExecutionContext): object {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    return {
      headers: { authorization: this.authorizationOf(request) },
      set user(user: FastifyRequest['user']) {
        request.user = user;
      },
    };
  }

  override handleRequest<Found>(error: Error | null, found: Found | false): Found {
    if (error) throw error;
    return (found || undefined) as Found;
  }

  /** Google Reader apps send the same tokens under a scheme of their own, and browsers send theirs in a cookie. */
  private authorizationOf(request: FastifyRequest): string | undefined {
    const { authorization } = request.headers;
    // A browser adds Basic credentials by itself when a reverse proxy asks for them.
    const session = /^Basic |^$/i.test(authorization ?? '') && sessionToken(this.settings, request);
    return session ? `Bearer ${session}` : authorization?.replace(/^GoogleLogin +auth=/i, 'Bearer ');
  }
}

/**
 * Whether a refused token counts as a guess at the operator's token, which any route would confirm. A user's expired
 * token does not count, so that its owner is not banned.
 */
function mayGuessOperatorToken(authorization: string | undefined, access: Access): boolean {
  const token = /^Bearer +(.+)/i.exec(authorization ?? '')?.[1];
  return token !== undefined && (access === 'operator' || !userOfToken(token));
}
