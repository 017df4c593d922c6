import { applyDecorators, createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiConsumes, ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Route } from '../../platform/http/route.js';
import { IgnoresUnknownFields } from '../../platform/http/server/unknown-fields.js';

/** Marks a controller as part of the Google Reader API. */
export const ReaderApi = applyDecorators(ApiTags('Google Reader'), IgnoresUnknownFields);
export const OK = 'OK';
export const MISSING = { 404: 'No such feed or label.' };

/** The rest of a path that ends in `*`, which Fastify and OpenAPI name differently. */
export const PathStream = createParamDecorator(
  (_: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<FastifyRequest<{ Params: { '*': string } }>>().params['*'],
);
export const STREAM_IN_PATH = { name: 'path', type: String, description: 'The stream. Its slashes may be encoded.' };

/** A `Route` that takes a form. Without `returns` it answers with plain text. */
export function FormRoute(path: `/${string}`, options: Parameters<typeof Route>[1]): MethodDecorator {
  return applyDecorators(
    Route(`POST ${path}`, { returns: z.string(), ...options }),
    ApiConsumes('application/x-www-form-urlencoded'),
    ApiProduces(options.returns ? 'application/json' : 'text/plain'),
  );
}
