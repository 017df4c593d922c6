import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Cause } from '../event-log/event.js';

/** Who may call a route. A `public` one needs no token, but counts against the rate limit; one for `anyone` does not. */
export type Access = 'user' | 'operator' | 'user or operator' | 'public' | 'anyone';

export const ACCESS = Symbol('access');
export const OPERATOR = 'operator';

/** Whoever a bearer token stands for. */
export interface Principal {
  /** A user's id, or `OPERATOR`. */
  id: string;
  /** The hash of a login token. API keys and the operator have none. */
  login?: string;
  /** The hash of the token, whatever its kind. */
  tokenHash: string;
}

declare module 'fastify' {
  interface FastifyRequest {
    user?: Principal;
  }
}

/** A request's user, as the cause of the events that it leads to. */
export interface Caller extends Cause {
  actor: string;
}

export function causeOf(request: FastifyRequest): Cause {
  return { actor: request.user?.id ?? null, correlationId: request.id, causationId: request.id };
}

/** Gives a route its `Caller`. */
export const By = createParamDecorator((_: unknown, context: ExecutionContext) =>
  causeOf(context.switchToHttp().getRequest<FastifyRequest>()),
);
