import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Cause } from '../event-log/event.js';
import { Forbidden } from '../primitives/problems.js';

/** Who may call a route. A `public` one needs no token, but counts against the rate limit; one for `anyone` does not. */
export type Access = 'user' | 'operator' | 'user or operator' | 'public' | 'anyone';

export const ACCESS = Symbol('access');
export const OPERATOR = 'operator';

/** What an API key may do. Any other token has the scope `all`. */
export const SCOPES = ['all', 'read', 'scrape'] as const;
export type Scope = (typeof SCOPES)[number];

/** Whoever a bearer token stands for. */
export interface Principal {
  /** A user's id, or `OPERATOR`. */
  id: string;
  /** The hash of a login token. API keys, reader apps and the operator have none. */
  login?: string;
  scope: Scope;
  /** As in `Cause`. */
  tokenId?: string;
  /** The token itself, so that a long answer can check it again. */
  token: string;
  /** When the token expires, if it does, in epoch milliseconds. */
  expiresAt?: number;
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

export function causeOf({ user, id }: FastifyRequest): Cause {
  return { actor: user?.id ?? null, tokenId: user?.tokenId, correlationId: id, causationId: id };
}

/** Gives a route its `Caller`. */
export const By = createParamDecorator((_: unknown, context: ExecutionContext) =>
  causeOf(context.switchToHttp().getRequest<FastifyRequest>()),
);

/** The hash of the caller's login token, for what no long-lived token may do. */
export function loginOf({ user }: FastifyRequest): string {
  if (user?.login) return user.login;
  throw new Forbidden("This takes a login token from POST /token, not an API key or a reader app's token.");
}

export const Login = createParamDecorator((_: unknown, context: ExecutionContext) =>
  loginOf(context.switchToHttp().getRequest<FastifyRequest>()),
);
