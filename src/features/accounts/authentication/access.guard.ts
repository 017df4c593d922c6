import { type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuthGuard } from '@nestjs/passport';
import type { FastifyRequest } from 'fastify';
import { LogTail, TailBehind } from '../../../platform/event-log/log-tail.js';
import { ACCESS, type Access, OPERATOR } from '../../../platform/http/access.js';
import { Admission } from '../../../platform/http/admission.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { Forbidden, Unauthorised, Unavailable } from '../../../platform/primitives/problems.js';

const USER_REQUESTS: RateLimit = { what: 'requests for one user', perMinute: 6000 };
const ANONYMOUS_REQUESTS: RateLimit = { what: 'requests without a valid token from one address', perMinute: 600 };

/** Stands before every route: finds who calls, counts the request, and checks the route's `Access`. */
@Injectable()
export class AccessGuard extends AuthGuard('bearer') {
  constructor(
    private readonly reflector: Reflector,
    private readonly tail: LogTail,
    private readonly limits: RateLimits,
    private readonly admission: Admission,
  ) {
    super();
  }

  override async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler()) ?? 'user';
    if (access === 'anyone') return true;
    // What was written through another node, a revoked token included, must count here. With the log away nothing
    // newer can be learnt, and reads carry on.
    await this.tail.catchUp().catch((error: unknown) => {
      if (error instanceof TailBehind || !(error instanceof Unavailable)) throw error;
    });
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (request.headers.authorization) await super.canActivate(context);
    const { user } = request;
    if (!user) await this.limits.take(ANONYMOUS_REQUESTS, request.ip);
    else if (user.id !== OPERATOR) await this.limits.take(USER_REQUESTS, user.id);
    this.admission.admit(request);

    if (access === 'public') return true;
    if (!user) {
      throw new Unauthorised(
        request.headers.authorization
          ? 'Authorization: the token is unknown, expired or revoked. POST /token gives a new one.'
          : 'Authorization: send "Bearer TOKEN", with a token from POST /token.',
      );
    }
    if (access === 'operator' && user.id !== OPERATOR) throw new Forbidden("This route takes the operator's token.");
    if (access === 'user' && user.id === OPERATOR)
      throw new Forbidden("This route takes a user's token, not the operator's.");
    return true;
  }

  /** Passport is shown the header alone, so that it never takes a token from an address, where logs would keep it. */
  override getRequest(context: ExecutionContext): object {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    return {
      // Google Reader apps send the same tokens under a scheme of their own.
      headers: { authorization: request.headers.authorization?.replace(/^GoogleLogin +auth=/i, 'Bearer ') },
      set user(user: FastifyRequest['user']) {
        request.user = user;
      },
    };
  }

  override handleRequest<Found>(error: Error | null, found: Found | false): Found {
    if (error) throw error;
    return (found || undefined) as Found;
  }
}
