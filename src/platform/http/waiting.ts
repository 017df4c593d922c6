import { setMaxListeners } from 'node:events';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Invalid } from '../primitives/problems.js';

declare module 'fastify' {
  interface FastifyInstance {
    /** Aborts when the server begins to stop. */
    closing: AbortSignal;
  }
}

/** A server closes only when it has answered every request, so those that wait are told to answer now. */
export function endWaitsOnClose(fastify: FastifyInstance): void {
  const closing = new AbortController();
  // Each request that waits has a listener.
  setMaxListeners(0, closing.signal);
  fastify.decorate('closing', closing.signal);
  fastify.addHook('preClose', (done) => {
    closing.abort();
    done();
  });
}

/** For a route that waits: aborts when the client hangs up or the server begins to stop. */
export function waitSignal({ server, raw: response }: FastifyReply): AbortSignal {
  if (response.destroyed || server.closing.aborted) return AbortSignal.abort();
  const wait = new AbortController();
  const abort = (): void => wait.abort();
  server.closing.addEventListener('abort', abort, { signal: wait.signal });
  response.once('close', abort);
  return wait.signal;
}

/** The seconds of `Prefer: wait=SECONDS` (RFC 7240), or undefined if the request does not ask to wait. */
export function preferredWait({ headers }: FastifyRequest): number | undefined {
  const wait = /(?:^|,)\s*wait\b\s*(?:=\s*"?([^\s",;]*))?/i.exec(String(headers.prefer ?? ''));
  if (!wait) return undefined;
  if (/^\d+$/.test(wait[1] ?? '')) return Number(wait[1]);
  throw new Invalid('Prefer: wait takes a whole number of seconds, as in "Prefer: wait=30"');
}
