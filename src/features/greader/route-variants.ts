import type { FastifyInstance, preHandlerHookHandler } from 'fastify';

/** What a server's address ends in for Readrops, which needs item ids in a form of its own. */
export const READROPS_PREFIX = '/readrops';
/** Apps add this for a "FreshRSS" account. */
const FRESHRSS_PREFIX = '/api/greader.php';
const PREFIXES = [FRESHRSS_PREFIX, READROPS_PREFIX, READROPS_PREFIX + FRESHRSS_PREFIX];

/** Apps put the fields of a POST in its form, in its query string or in both. */
const mergeQueryAndForm: preHandlerHookHandler = (request, _reply, done) => {
  if (!request.routeOptions.config.fileBytes)
    request.query = request.body = Object.assign({}, request.query, request.body);
  done();
};

/** Serves each Google Reader route as apps call it: under a prefix, with a multipart form, and a read as a POST. */
export function addRouteVariants(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route) => {
    if (!/^\/(reader\/|accounts\/ClientLogin)/.test(route.url) || route.method === 'HEAD') return;
    route.preHandler = mergeQueryAndForm;
    route.config = { ...route.config, acceptsMultipart: true };
    // This one read has a POST route of its own.
    if (route.method === 'GET' && !route.url.endsWith('/items/contents')) route.method = ['GET', 'POST'];
    for (const prefix of PREFIXES) fastify.route({ ...route, url: prefix + route.url });
  });
}
