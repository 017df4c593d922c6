import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { CapacityLimiter } from '../../concurrency/capacity-limiter.js';

const MIB = 1024 * 1024;
const MAX_CONNECTIONS = 10_000;
/** Transfers up to this size are limited only by MAX_CONNECTIONS, so that large ones never block an ordinary request. */
const SMALL_BYTES = 64 * 1024;
const STALLED_READER_MS = 60_000;

declare module 'fastify' {
  interface FastifyRequest {
    releaseBody?: () => void;
    releaseSlot?: () => void;
  }
}

/**
 * Limits concurrent requests and the memory that they hold, even with RATE_LIMIT off. A request counts until it is
 * answered, even if its client has disconnected, because its work continues.
 */
@Injectable()
export class Admission {
  private readonly requests = new CapacityLimiter({ what: 'requests', total: 4000, each: 1000 });
  private readonly bodies = new CapacityLimiter({ what: 'large uploads', total: 256 * MIB, each: 128 * MIB });
  private readonly answers = new CapacityLimiter({ what: 'large answers', total: 256 * MIB, each: 128 * MIB });

  guard(fastify: FastifyInstance): void {
    fastify.server.maxConnections = MAX_CONNECTIONS;
    fastify.decorateRequest('releaseBody').decorateRequest('releaseSlot');
    fastify.addHook('onRequest', (request, _reply, done) => {
      const bytes = bodyBytes(request);
      if (bytes > SMALL_BYTES) request.releaseBody = this.bodies.take(request.ip, bytes);
      done();
    });
    fastify.addHook('onSend', (request, reply, payload, done) => {
      request.releaseBody?.();
      request.releaseSlot?.();
      const bytes = typeof payload === 'string' || Buffer.isBuffer(payload) ? payload.length : 0;
      if (bytes > SMALL_BYTES) this.holdUntilSent(reply, bytes);
      done();
    });
  }

  /** Call this once the body has arrived and the caller is known, so that a slow upload holds no request slot. */
  admit(request: FastifyRequest): void {
    request.releaseSlot = this.requests.take(callerOf(request));
  }

  private holdUntilSent({ request, raw: response }: FastifyReply, bytes: number): void {
    const { socket } = request;
    if (socket.destroyed) return;
    const release = this.answers.take(callerOf(request), bytes);
    response.setTimeout(STALLED_READER_MS);
    // A pipelined response that is still queued gets no `close` event when its socket closes.
    socket.once('close', release);
    response.once('close', () => {
      socket.off('close', release);
      release();
    });
  }
}

function callerOf(request: FastifyRequest): string {
  return request.user?.id ?? request.ip;
}

/** A body of unknown length counts as its route's limit, since Fastify refuses a larger one. */
function bodyBytes(request: FastifyRequest): number {
  const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
  if (!chunked && !(Number(length) > SMALL_BYTES)) return 0;
  return Math.min(Number(length ?? Infinity), request.routeOptions.bodyLimit);
}
