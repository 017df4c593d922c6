import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { logger } from '../config/logger.js';
import { Problem, Unavailable } from '../kernel/problems.js';
import { isOutage } from '../mongo/mongo.js';

export const PROBLEM_TYPE = 'application/problem+json';

/** Turns every error into an RFC 9457 problem document. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(error, host.switchToHttp().getResponse<FastifyReply>());
  }
}

export function sendProblem(err: unknown, reply: FastifyReply): void {
  const requestId = reply.request.id;
  const known = refusalOf(err);
  if (!known) logger.error({ err, requestId, route: reply.request.routeOptions.url }, 'A request failed');
  const {
    status,
    message: detail,
    retryAfterSeconds,
  } = known ?? { status: 500, message: 'Feedlog failed. Its log has the cause under this request id.' };
  if (retryAfterSeconds !== undefined) reply.header('retry-after', Math.max(1, Math.ceil(retryAfterSeconds)));
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply
    .status(status)
    .type(PROBLEM_TYPE)
    .send({ type: 'about:blank', title: STATUS_CODES[status], status, detail, requestId });
}

function refusalOf(error: unknown): { status: number; message: string; retryAfterSeconds?: number } | undefined {
  if (error instanceof Problem) return error;
  if (isOutage(error)) return new Unavailable('MongoDB cannot be reached.');
  if (!(error instanceof Error)) return undefined;
  // Nest's own refusals, and Fastify's, such as a body that is too large.
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  return status && status >= 400 && status < 500 ? { status, message: error.message } : undefined;
}
