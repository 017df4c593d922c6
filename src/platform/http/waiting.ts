import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Invalid } from '../primitives/problems.js';

declare module 'fastify' {
  interface FastifyInstance {
    /** Of the requests that wait for something to happen. */
    waits: Set<AbortController>;
  }
}

/** A server closes only when it has answered every request, so those that wait are told to answer now. */
export function endWaitsOnClose(fastify: FastifyInstance): void {
  fastify.decorate('waits', new Set<AbortController>());
  fastify.addHook('preClose', (done) => {
    for (const wait of fastify.waits) wait.abort();
    done();
  });
}

/** For a route that waits: aborts when the client hangs up or the server begins to stop. */
export function waitSignal({ server, raw: response }: FastifyReply): AbortSignal {
  const wait = new AbortController();
  if (response.destroyed) return AbortSignal.abort();
  server.waits.add(wait);
  response.once('close', () => {
    server.waits.delete(wait);
    wait.abort();
  });
  return wait.signal;
}

/** The seconds of `Prefer: wait=SECONDS` (RFC 7240), or undefined if the request does not ask to wait. */
export function preferredWait({ headers }: FastifyRequest): number | undefined {
  const wait = /(?:^|,)\s*wait\b\s*(?:=\s*"?([^\s",;]*))?/i.exec(String(headers.prefer ?? ''));
  if (!wait) return undefined;
  if (/^\d+$/.test(wait[1] ?? '')) return Number(wait[1]);
  throw new Invalid('Prefer: wait takes a whole number of seconds, as in "Prefer: wait=30"');
}
