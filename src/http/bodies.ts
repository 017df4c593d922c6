import { parse as parseForm } from 'node:querystring';
import { applyDecorators, UnsupportedMediaTypeException } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import json from 'secure-json-parse';
import { Invalid, messageOf } from '../kernel/problems.js';

export const MAX_BODY_BYTES = 1024 * 1024;

declare module 'fastify' {
  interface FastifyContextConfig {
    fileBytes?: number;
  }
}

/** The route's body is a file of up to `maxBytes`, given as a Buffer whatever its content type. */
export function FileBody(contentType: string, maxBytes: number): MethodDecorator {
  return applyDecorators(
    RouteConfig({ fileBytes: maxBytes }),
    ApiConsumes(contentType),
    ApiBody({ schema: { type: 'string' } }),
  );
}

export function acceptBodies(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route) => {
    route.bodyLimit = route.config?.fileBytes ?? MAX_BODY_BYTES;
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser<Buffer>('*', { parseAs: 'buffer' }, (request, body, done) => {
    try {
      done(null, request.routeOptions.config.fileBytes ? body : parseBody(request, body));
    } catch (error) {
      done(error as Error);
    }
  });
}

function parseBody({ headers }: FastifyRequest, body: Buffer): unknown {
  if (body.length === 0) return undefined;
  const type = headers['content-type']?.toLowerCase() ?? '';
  const content = body.toString();
  const isForm = type.startsWith('application/x-www-form-urlencoded');
  // `curl -d` labels everything as a form, and no form begins with a brace.
  if (isForm && !content.trimStart().startsWith('{')) return { ...parseForm(content, '&', '=', { maxKeys: 0 }) };
  if (!isForm && !/^application\/(\S+\+)?json\b/.test(type)) {
    throw new UnsupportedMediaTypeException(
      'Content-Type must be application/json or application/x-www-form-urlencoded.',
    );
  }
  try {
    return json.parse(content) as unknown;
  } catch (error) {
    // The parser's message may quote the body, which may hold a password.
    throw new Invalid(`The body is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ''}.`);
  }
}
