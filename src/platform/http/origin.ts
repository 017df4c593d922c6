import type { FastifyRequest } from 'fastify';
import type { Settings } from '../config/settings.js';

/** The base of absolute URLs in an answer. */
export function publicUrl(settings: Settings, request: FastifyRequest): string {
  return settings.PUBLIC_URL ?? `${request.protocol}://${request.host}`;
}
