import { STATUS_CODES } from 'node:http';
import { applyDecorators, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { ApiBearerAuth, ApiOperation, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { type Access, allow } from './access.js';
import { PROBLEM_TYPE } from './problem.filter.js';

interface RouteOptions {
  summary: string;
  description?: string;
  /** By default `user`. */
  access?: Access;
  /** By default 200 with `returns`, and 204 without. */
  status?: number;
  returns?: z.ZodType;
  /** Statuses other than those that any route may give, each with when it comes. */
  refusals?: Record<number, string>;
}

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  requestId: z.string(),
});

const ANY_ROUTE = {
  400: 'The request is invalid; `detail` names the field.',
  413: 'The body is too large.',
  415: 'The body is neither JSON nor a form.',
  429: 'Too many requests; see `Retry-After`.',
  500: 'A fault in Feedlog; quote `requestId`.',
  503: 'A database is away or a read model is behind; see `Retry-After`.',
};

const WITH_TOKEN = {
  401: 'The token is missing, unknown, expired or revoked.',
  403: 'This kind of token may not call this route.',
};

/** Declares a route, who may call it, and its entry in OpenAPI. */
export function Route(
  endpoint: `${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`,
  { summary, description, access = 'user', returns, status = returns ? 200 : 204, refusals }: RouteOptions,
): MethodDecorator {
  const [method, path] = endpoint.split(' ') as [keyof typeof RequestMethod, string];
  const open = access === 'public' || access === 'anyone';
  const content = { [PROBLEM_TYPE]: { schema: { $ref: '#/components/schemas/Problem' } } };
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(status),
    allow(access),
    ApiOperation({ summary, description }),
    ApiResponse({ status, description: STATUS_CODES[status], standardSchema: returns }),
    ...(open ? [] : [ApiBearerAuth()]),
    ...Object.entries({ ...ANY_ROUTE, ...(open ? {} : WITH_TOKEN), ...refusals }).map(([code, when]) =>
      ApiResponse({ status: Number(code), description: when, content }),
    ),
  );
}
