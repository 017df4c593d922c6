import { randomUUID } from 'node:crypto';
import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { logger } from '../telemetry/logger.js';
import { Problem } from '../primitives/problems.js';
import { isOutage, MongoUnavailable } from '../mongo/mongo.js';
import { withoutLogins } from '../primitives/redact.js';

export const PROBLEM_TYPE = 'application/problem+json';

/** Turns every error into an RFC 9457 problem document. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(error, host.switchToHttp().getResponse<FastifyReply>());
  }
}

/** `extensions` gives further members for the document. */
export function sendProblem(
  err: unknown,
  reply: FastifyReply,
  extensions?: (status: number, detail: string) => object,
): void {
  const requestId = reply.request.id;
  const known = knownProblem(err, reply.request);
  if (!known) logger.error({ err, requestId, route: reply.request.routeOptions.url }, 'A request failed');
  const {
    status,
    message: detail,
    retryAfterSeconds,
  } = known ?? { status: 500, message: 'Feedlog failed. Its log has the cause under this request id.' };
  if (retryAfterSeconds !== undefined) reply.header('retry-after', Math.max(1, Math.ceil(retryAfterSeconds)));
  // If the connection closed while the client is still sending, the client would get a broken pipe, not this answer.
  if (status === 413) reply.removeHeader('connection');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply
    .status(status)
    .type(PROBLEM_TYPE)
    .send({ ...problemOf(status, detail, requestId), ...extensions?.(status, detail) });
}

const UNPARSED: Partial<Record<string, [status: number, detail: string]>> = {
  HPE_HEADER_OVERFLOW: [431, `The address and the headers together pass ${maxHeaderSize / 1024} KiB.`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request took too long to arrive.'],
};

/** Answers a request that Node could not parse, and that therefore reaches no route. */
export function refuseConnection({ code }: { code: string }, socket: Socket): void {
  const [status, detail] = UNPARSED[code] ?? [
    400,
    'The request is not valid HTTP. In an address, percent-encode spaces and all that is not ASCII.',
  ];
  const body = JSON.stringify(problemOf(status, detail, randomUUID()));
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: ${PROBLEM_TYPE}\r\nconnection: close`;
  if (socket.writable) socket.write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
  socket.destroy();
}

export function problemOf(status: number, detail: string, requestId: string): object {
  return { type: 'about:blank', title: STATUS_CODES[status], status, detail, requestId };
}

function knownProblem(
  error: unknown,
  { routeOptions, url }: FastifyRequest,
): { status: number; message: string; retryAfterSeconds?: number } | undefined {
  if (error instanceof Problem) return error;
  if (isOutage(error)) return new MongoUnavailable(error);
  if (!(error instanceof Error)) return undefined;
  // Nest's own refusals, and Fastify's, such as a body that is too large.
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 413) return { status, message: `The body is over ${routeOptions.bodyLimit / 2 ** 20} MiB.` };
  if (!status || status < 400 || status >= 500) return undefined;
  // For an unknown or malformed path they quote the address, whose query may hold a password.
  return { status, message: error.message.replace(url, () => withoutLogins(url.replace(/[?#].*/s, ''))) };
}
