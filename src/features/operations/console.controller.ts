import { readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { Controller, Param, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Route } from '../../platform/http/route.js';
import { NotFound } from '../../platform/primitives/problems.js';

const FOLDER = new URL('./console/', import.meta.url);

const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** With no Trusted Types policy allowed, the browser refuses every way of turning a string into markup. */
const POLICY = [
  ...['default-src', 'base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((name) => `${name} 'none'`),
  ...['script-src', 'style-src', 'img-src', 'connect-src'].map((name) => `${name} 'self'`),
  "require-trusted-types-for 'script'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** The console's files hold no data, so anyone may have them. The page asks for the token. */
@ApiExcludeController()
@Controller()
export class ConsoleController {
  private readonly files = new Map(
    readdirSync(FOLDER).flatMap((name) => {
      const type = TYPES[extname(name)];
      return type ? [[name, { type, content: readFileSync(new URL(name, FOLDER)) }]] : [];
    }),
  );

  @Route('GET /console', { summary: "The operator's console", access: 'anyone', status: 200 })
  page(@Req() { url }: FastifyRequest, @Res() reply: FastifyReply): void {
    // The page's addresses are relative, so that it works under any prefix of a proxy.
    if (url.startsWith('/console/')) reply.redirect('../console', 308);
    else this.send('index.html', reply);
  }

  @Route('GET /console/:file', { summary: 'A part of the console', access: 'anyone', status: 200 })
  send(@Param('file') name: string, @Res() reply: FastifyReply): void {
    const file = this.files.get(name);
    if (!file) throw new NotFound('The console has no such file.');
    reply.headers(HEADERS).type(`${file.type}; charset=utf-8`).send(file.content);
  }
}
