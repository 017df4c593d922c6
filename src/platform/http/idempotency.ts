import type { FastifyRequest } from 'fastify';
import { Invalid } from '../primitives/problems.js';

const MAX_LENGTH = 255;

export function idempotencyKeyOf({ headers }: FastifyRequest, header = 'Idempotency-Key'): string | undefined {
  const key = headers[header.toLowerCase()]?.toString();
  if (key === '' || (key && key.length > MAX_LENGTH)) {
    throw new Invalid(`${header}: must be 1 to ${MAX_LENGTH} characters`);
  }
  return key;
}
