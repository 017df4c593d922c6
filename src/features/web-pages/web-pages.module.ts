import { fileURLToPath } from 'node:url';
import { fastifyStatic } from '@fastify/static';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { REQUEST_EXAMPLES } from '../../platform/http/openapi/examples.js';
import { API_EXAMPLES } from './api-examples.js';
import { AppFilesController } from './app-files.controller.js';
import { WebPagesController } from './web-pages.controller.js';

/** Serves what the build makes of `src/web`. */
@Module({
  controllers: [WebPagesController, AppFilesController],
  providers: [{ provide: REQUEST_EXAMPLES, useValue: API_EXAMPLES }],
})
export class WebPagesModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, {
      root: fileURLToPath(new URL('../../web/', import.meta.url)),
      serve: false,
      preCompressed: true,
      cacheControl: false,
    });
  }
}
