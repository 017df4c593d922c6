import type { FastifyRequest } from 'fastify';
import type { Settings } from '../../../platform/config/settings.js';
import { OPERATOR } from '../../../platform/http/access.js';
import { Forbidden } from '../../../platform/primitives/problems.js';

const LOOPBACK_ADDRESS = /^(::1|(::ffff:)?127\.\d+\.\d+\.\d+)$/;
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|\[::1\]|127\.\d+\.\d+\.\d+)(:\d+)?$/;
const PROXY_HEADERS = /^(forwarded|via|x-forwarded-.+|x-real-ip|cf-connecting-ip|true-client-ip)$/;

export function checkMayRegister(policy: Settings['REGISTRATION'], request: FastifyRequest): void {
  if (policy === 'open' || request.user?.id === OPERATOR) return;
  // Docker's published ports hide the caller's address, so `direct` leaves that check to where the port is published.
  const near = policy === 'direct' || (policy === 'local' && LOOPBACK_ADDRESS.test(request.socket.remoteAddress ?? ''));
  if (near && isDirect(request)) return;
  throw new Forbidden(
    policy !== 'closed'
      ? `Signing up from another machine or through a proxy needs the operator's token, as REGISTRATION is ${policy}.`
      : "Signing up needs the operator's token, as REGISTRATION is closed.",
  );
}

/**
 * A proxy that adds no header of its own still passes on the public host name. A page from another site, open in a
 * browser on this machine, calls from loopback too, and names its origin.
 */
function isDirect({ headers }: FastifyRequest): boolean {
  return (
    !Object.keys(headers).some((name) => PROXY_HEADERS.test(name)) &&
    [`http://${headers.host}`, headers.origin ?? 'http://localhost'].every((origin) => LOOPBACK_ORIGIN.test(origin))
  );
}
