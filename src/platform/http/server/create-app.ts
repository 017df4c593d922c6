import { randomUUID } from 'node:crypto';
import { maxHeaderSize } from 'node:http';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { nestLogger } from '../../telemetry/logger.js';
import type { Settings } from '../../config/settings.js';
import { NotFound, Unavailable } from '../../primitives/problems.js';
import { Admission } from './admission.js';
import { acceptBodies } from './bodies.js';
import { allowOrigins } from './cors.js';
import { serveDocs } from '../openapi/openapi.js';
import { ProblemFilter, refuseConnection, sendProblem } from '../problem.filter.js';
import { UnknownFieldsGuard } from './unknown-fields.js';
import { serialiseAnswer } from '../serialised-string.js';
import { endWaitsOnClose } from '../waiting.js';
import { ValidationPipe } from './validation.pipe.js';

export async function createApp(root: DynamicModule, settings: Settings): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    genReqId: () => randomUUID(),
    trustProxy: settings.TRUST_PROXY ?? false,
    requestTimeout: 60_000,
    return503OnClosing: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: maxHeaderSize },
    clientErrorHandler: refuseConnection,
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) => sendProblem(error, reply),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: nestLogger,
    bodyParser: false,
    abortOnError: false,
  });
  const fastify = adapter.getInstance();
  // This comes first, so that a page can also read the refusals of the hooks below.
  if (settings.CORS_ORIGINS) await allowOrigins(fastify, settings.CORS_ORIGINS);
  endWaitsOnClose(fastify);
  refuseWhileClosing(fastify);
  acceptBodies(fastify);
  // Fastify also sends the bytes that a serialiser gives, though its types name only strings.
  fastify.setReplySerializer((answer) => serialiseAnswer(answer) as string);
  app.get(Admission).guard(fastify);
  if (!settings.ROLES.includes('api')) {
    fastify.addHook('onRequest', ({ url }, _reply, done) =>
      done(
        /^\/(health\/|metrics)/.test(url)
          ? undefined
          : new NotFound('This process is a worker: it serves only /health and /metrics.'),
      ),
    );
  }
  app.useGlobalFilters(new ProblemFilter()).useGlobalPipes(new ValidationPipe());
  app.useGlobalGuards(new UnknownFieldsGuard(serveDocs(app)));
  return app;
}

/** Replaces Fastify's own 503, which is not a problem document. */
function refuseWhileClosing(fastify: FastifyInstance): void {
  fastify.addHook('onRequest', (_request, _reply, done) =>
    done(fastify.closing.aborted ? new Unavailable('This Feedlog process is stopping.') : undefined),
  );
}
