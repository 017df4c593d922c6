import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { CapacityLimiter } from '../concurrency/capacity-limiter.js';

const MIB = 1024 * 1024;
const MAX_CONNECTIONS = 10_000;
/** Up to this size, the number of connections is bound enough, so large transfers hold up no ordinary request. */
const SMALL_BYTES = 64 * 1024;
const STALLED_READER_MS = 60_000;

declare module 'fastify' {
  interface FastifyRequest {
    releaseBody?: () => void;
    releaseTurn?: () => void;
  }
}

/**
 * Bounds what requests hold in memory, whatever RATE_LIMIT says, and with it every queue that they wait in. A request
 * counts until it is answered, also when its caller has gone, since its work goes on.
 */
@Injectable()
export class Admission {
  private readonly requests = new CapacityLimiter({ what: 'requests', total: 4000, each: 1000 });
  private readonly bodies = new CapacityLimiter({ what: 'large uploads', total: 256 * MIB, each: 128 * MIB });
  private readonly answers = new CapacityLimiter({ what: 'large answers', total: 256 * MIB, each: 128 * MIB });

  guard(fastify: FastifyInstance): void {
    fastify.server.maxConnections = MAX_CONNECTIONS;
    fastify.decorateRequest('releaseBody').decorateRequest('releaseTurn');
    fastify.addHook('onRequest', (request, _reply, done) => {
      const bytes = bodyBytes(request);
      if (bytes > SMALL_BYTES) request.releaseBody = this.bodies.take(request.ip, bytes);
      done();
    });
    fastify.addHook('onSend', (request, reply, payload, done) => {
      request.releaseBody?.();
      request.releaseTurn?.();
      const bytes = typeof payload === 'string' || Buffer.isBuffer(payload) ? payload.length : 0;
      if (bytes > SMALL_BYTES) this.holdUntilSent(reply, bytes);
      done();
    });
  }

  /** For a request whose body has come and whose caller is known, so that a slow upload takes nobody's turn. */
  admit(request: FastifyRequest): void {
    request.releaseTurn = this.requests.take(callerOf(request));
  }

  private holdUntilSent({ request, raw: response }: FastifyReply, bytes: number): void {
    const { socket } = request;
    if (socket.destroyed) return;
    const release = this.answers.take(callerOf(request), bytes);
    response.setTimeout(STALLED_READER_MS);
    // An answer that waits behind another on its connection does not hear that the connection closed.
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

/** A body of unknown length counts as the most that its route takes. One past that is refused unread. */
function bodyBytes(request: FastifyRequest): number {
  const { 'content-length': length, 'transfer-encoding': chunked } = request.headers;
  if (!chunked && !(Number(length) > SMALL_BYTES)) return 0;
  return Math.min(Number(length ?? Infinity), request.routeOptions.bodyLimit);
}
