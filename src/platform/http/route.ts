import { STATUS_CODES } from 'node:http';
import { applyDecorators, HttpCode, RequestMapping, RequestMethod, SetMetadata } from '@nestjs/common';
import { ApiOperation, ApiResponse, type ApiResponseCommonMetadata, ApiSecurity } from '@nestjs/swagger';
import { z } from 'zod';
import { ACCESS, type Access } from './access.js';
import { PROBLEM_TYPE } from './problem.filter.js';

interface RouteOptions {
  summary: string;
  description?: string;
  /** By default `user`. */
  access?: Access;
  /** By default 200 with `returns`, and 204 without. */
  status?: number;
  returns?: z.ZodType;
  /** The headers of a success, each with what it holds. */
  headers?: Record<string, string>;
  /** This route's own error statuses, each with its cause. */
  refusals?: Record<number, string>;
}

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  requestId: z.string(),
  success: z.boolean().optional().describe('With `error` and `code`, only under `/v2`.'),
  error: z.string().optional(),
  code: z.string().optional(),
});

const ANY_ROUTE = {
  400: 'The request is invalid; `detail` names the field.',
  413: 'The body is too large.',
  415: 'The body is neither JSON nor a form.',
  429: 'Too many requests; see `Retry-After`.',
  431: 'The address and the headers together pass 16 KiB.',
  500: 'A fault in Feedlog; quote `requestId`.',
  503: 'A database is down, a read model is behind or the server is overloaded; see `Retry-After`.',
};

const WITH_TOKEN = {
  401: 'The token is missing, unknown, expired or revoked.',
  403: 'This kind of token may not call this route.',
};

const RETRY_AFTER = documented({ 'Retry-After': 'Seconds to wait.' });

/** The security schemes that let a caller in. */
const SCHEMES: Record<Access, string[]> = {
  user: ['bearer'],
  operator: ['operator'],
  'user or operator': ['bearer', 'operator'],
  public: [],
  anyone: [],
};

/** Declares a route, who may call it, and its entry in OpenAPI. */
export function Route(
  endpoint: `${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`,
  { summary, description, access = 'user', returns, status = returns ? 200 : 204, headers, refusals }: RouteOptions,
): MethodDecorator {
  const [method, path] = endpoint.split(' ') as [keyof typeof RequestMethod, string];
  const open = access === 'public' || access === 'anyone';
  const content = { [PROBLEM_TYPE]: { schema: { $ref: '#/components/schemas/Problem' } } };
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(status),
    SetMetadata(ACCESS, access),
    ApiOperation({ summary, description }),
    ApiResponse({
      status,
      description: STATUS_CODES[status],
      standardSchema: returns,
      headers: headers && documented(headers),
    }),
    ...SCHEMES[access].map((scheme) => ApiSecurity(scheme)),
    ...Object.entries({ ...ANY_ROUTE, ...(open ? {} : WITH_TOKEN), ...refusals }).map(([code, when]) =>
      ApiResponse({
        status: Number(code),
        description: when,
        content,
        headers: /429|503/.test(code) ? RETRY_AFTER : undefined,
      }),
    ),
  );
}

function documented(headers: Record<string, string>): ApiResponseCommonMetadata['headers'] {
  return Object.fromEntries(
    Object.entries(headers).map(([name, description]) => [
      name,
      { description, required: true, schema: { type: 'string' } },
    ]),
  );
}
