import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  UseGuards,
} from '@nestjs/common';
import { ApiConsumes, ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Route } from '../../platform/http/route.js';
import { IgnoresUnknownFields } from '../../platform/http/unknown-fields.js';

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

/** Apps put the fields of a POST in its form, in its query string or in both. Guards run before the form is checked. */
class QueryIntoForm implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    request.body = Object.assign({}, request.query, request.body);
    return true;
  }
}

/** A `Route` that takes a form. Without `returns` it answers with plain text. */
export function FormRoute(path: `/${string}`, options: Parameters<typeof Route>[1]): MethodDecorator {
  return applyDecorators(
    Route(`POST ${path}`, { returns: z.string(), ...options }),
    UseGuards(new QueryIntoForm()),
    ApiConsumes('application/x-www-form-urlencoded'),
    ApiProduces(options.returns ? 'application/json' : 'text/plain'),
  );
}
