import { Controller, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Route } from '../../platform/http/route.js';
import { PAGE_HEADERS } from './page-headers.js';

const OPEN = { access: 'anyone', status: 200 } as const;

/** What a browser needs to install the reader as an app. They lie beside the page, because that sets their scope. */
@ApiExcludeController()
@Controller()
export class AppFilesController {
  @Route('GET /service-worker.js', { summary: "The reader's service worker", ...OPEN })
  serviceWorker(@Res() reply: FastifyReply): void {
    reply.headers(PAGE_HEADERS).sendFile('service-worker.js');
  }

  @Route('GET /manifest.webmanifest', { summary: "The reader's manifest", ...OPEN })
  manifest(@Res() reply: FastifyReply): void {
    reply.headers(PAGE_HEADERS).sendFile('manifest.webmanifest');
  }

  @Route('GET /app-icon.png', { summary: "The reader's icon", ...OPEN })
  icon(@Res() reply: FastifyReply): void {
    reply.headers(PAGE_HEADERS).sendFile('app-icon.png');
  }
}
