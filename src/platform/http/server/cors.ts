import type { FastifyInstance } from 'fastify';

const PREFLIGHT_SECONDS = 7200;

/**
 * Lets pages at these origins call the API. Credentials are never allowed, so a browser shows such a page no answer to a
 * request that carried cookies: it must send a bearer token.
 */
export async function allowOrigins(fastify: FastifyInstance, origins: string[]): Promise<void> {
  const { default: cors } = await import('@fastify/cors');
  await fastify.register(cors, {
    origin: origins.includes('*') ? '*' : origins,
    credentials: false,
    methods: ['GET', 'HEAD', 'POST', 'PUT', 'DELETE'],
    exposedHeaders: '*',
    maxAge: PREFLIGHT_SECONDS,
  });
}
