import type { FastifyRequest } from 'fastify';
import type { Settings } from '../config/settings.js';
import { OPERATOR } from '../http/access.js';
import { Forbidden } from '../kernel/problems.js';

const LOOPBACK_ADDRESS = /^(::1|(::ffff:)?127\.\d+\.\d+\.\d+)$/;
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|\[::1\]|127\.\d+\.\d+\.\d+)(:\d+)?$/;
const PROXY_HEADERS = /^(forwarded|via|x-forwarded-.+|x-real-ip|cf-connecting-ip|true-client-ip)$/;

export function checkMayRegister(policy: Settings['REGISTRATION'], request: FastifyRequest): void {
  if (policy === 'open' || request.user?.id === OPERATOR || (policy === 'local' && isLocal(request))) return;
  throw new Forbidden(
    policy === 'local'
      ? "Signing up from another machine or through a proxy needs the operator's token, as REGISTRATION is local."
      : "Signing up needs the operator's token, as REGISTRATION is closed.",
  );
}

/**
 * A proxy that adds no header of its own still passes on the public host name. A page from another site, open in a
 * browser on this machine, calls from loopback too, and names its origin.
 */
function isLocal({ socket, headers }: FastifyRequest): boolean {
  return (
    LOOPBACK_ADDRESS.test(socket.remoteAddress ?? '') &&
    !Object.keys(headers).some((name) => PROXY_HEADERS.test(name)) &&
    [`http://${headers.host}`, headers.origin ?? 'http://localhost'].every((origin) => LOOPBACK_ORIGIN.test(origin))
  );
}
