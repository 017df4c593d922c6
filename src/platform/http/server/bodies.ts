import { isUtf8 } from 'node:buffer';
import { parse as parseForm } from 'node:querystring';
import { applyDecorators, UnsupportedMediaTypeException } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import json from 'secure-json-parse';
import { Invalid, messageOf } from '../../primitives/problems.js';
import { strictText } from '../../primitives/strict-text.js';

const MAX_BODY_BYTES = 1024 * 1024;

declare module 'fastify' {
  interface FastifyContextConfig {
    fileBytes?: number;
    acceptsMultipart?: boolean;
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
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, parseBody);
}

async function parseBody({ headers, routeOptions: { config } }: FastifyRequest, body: Buffer): Promise<unknown> {
  if (config.fileBytes) return body;
  if (body.length === 0) return undefined;
  const type = headers['content-type']?.toLowerCase() ?? '';
  if (config.acceptsMultipart && type.startsWith('multipart/form-data')) {
    return fieldsOf(await multipartAsForm(strictText(body, 'The body'), headers['content-type'] ?? ''));
  }
  const isForm = type.startsWith('application/x-www-form-urlencoded');
  if (!isForm && !/^application\/(\S+\+)?json\b/.test(type)) {
    throw new UnsupportedMediaTypeException(
      'Content-Type must be application/json or application/x-www-form-urlencoded.',
    );
  }
  const content = strictText(body, 'The body');
  // `curl -d` labels everything as a form, and no form begins with a brace.
  if (isForm && !content.trimStart().startsWith('{')) return fieldsOf(content);
  try {
    return json.parse(content) as unknown;
  } catch (error) {
    // The parser's message may quote the body, which may hold a password.
    throw new Invalid(`The body is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ''}.`);
  }
}

async function multipartAsForm(body: string, type: string): Promise<string> {
  try {
    const parts = await new Response(body, { headers: { 'content-type': type } }).formData();
    return new URLSearchParams([...parts] as [string, string][]).toString();
  } catch {
    throw new Invalid('The body is not a valid multipart form.');
  }
}

function fieldsOf(form: string): object {
  for (const [escapes] of form.matchAll(/(?:%[89a-f][\da-f])+/gi)) {
    if (!isUtf8(Buffer.from(escapes.replaceAll('%', ''), 'hex')))
      throw new Invalid('The form has percent escapes that are not UTF-8. A percent sign itself is written %25.');
  }
  return { ...parseForm(form, '&', '=', { maxKeys: 0 }) };
}
