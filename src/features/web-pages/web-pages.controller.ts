import { readdirSync } from 'node:fs';
import { Controller, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Route } from '../../platform/http/route.js';
import { NotFound } from '../../platform/primitives/problems.js';
import { ASSET_HEADERS, PAGE_HEADERS } from './page-headers.js';

const OPEN = { access: 'anyone', status: 200 } as const;

/** The pages' files hold no data, so anyone may have them. */
@ApiExcludeController()
@Controller()
export class WebPagesController {
  private readonly assets = new Set(readdirSync(new URL('../../web/assets/', import.meta.url)));

  @Route('GET /', { summary: 'The reader', ...OPEN })
  reader(@Res() reply: FastifyReply): void {
    reply.headers(PAGE_HEADERS).sendFile('reader.html');
  }

  @Route('GET /console', { summary: "The operator's console", ...OPEN })
  console(@Res() reply: FastifyReply): void {
    // The page's addresses are relative, so that it works under any prefix of a proxy.
    if (reply.request.url.startsWith('/console/')) reply.redirect('../console', 308);
    else reply.headers(PAGE_HEADERS).sendFile('console.html');
  }

  @Route('GET /assets/:file', { summary: 'A part of a page', ...OPEN })
  asset(@Param('file') name: string, @Res() reply: FastifyReply): void {
    if (!this.assets.has(name)) throw new NotFound('This release has no such file. Reload the page.');
    reply.headers(ASSET_HEADERS).sendFile(`assets/${name}`);
  }
}
