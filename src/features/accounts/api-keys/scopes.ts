import type { Scope } from '../../../platform/http/access.js';

const under = (prefix: string, paths: string[]): string[] => paths.map((path) => prefix + path);

const TASK_READS = [
  ...under('GET /scrape', ['', '/:taskId', '/:taskId/results/:name', '/:taskId/history']),
  ...under('GET /crawl', ['', '/:crawlId', '/:crawlId/tasks', '/:crawlId/history']),
  ...under('GET /v2/', [
    'crawl/active',
    'crawl/:id',
    'crawl/:id/errors',
    'batch/scrape/:id',
    'batch/scrape/:id/errors',
  ]),
];

/** The routes that each limited scope may call. Any other is refused, so a new route is closed until it is listed. */
const ROUTES: Record<Exclude<Scope, 'all'>, Set<string>> = {
  read: new Set([
    ...under('GET /', ['categories', 'source', 'source/:id', 'source/:id/history', 'sources/:categoryId', 'opml']),
    ...under('GET /', ['userfeeds', 'userfeed/:entryId', 'userfeed/:entryId/history', 'feed/:id', 'unread', 'changes']),
    ...TASK_READS,
    'GET /changes/stream',
    'GET /user/storage',
    'GET /import/:id',
    'GET /labels',
    'GET /user/settings',
    // A rule itself may hold the secret address of a webhook.
    'POST /rules/preview',
    ...under('GET /reader/api/0/', ['token', 'user-info', 'tag/list', 'unread-count']),
    ...under('GET /reader/api/0/subscription/', ['list', 'export']),
    'GET /reader/atom/*',
    // Google Reader apps also read with POST.
    ...['GET', 'POST'].flatMap((method) =>
      under(`${method} /reader/api/0/stream/`, ['contents', 'contents/*', 'items/ids', 'items/contents']),
    ),
  ]),
  scrape: new Set([
    ...TASK_READS,
    ...under('POST /scrape', ['', '/batch', '/:taskId/retry']),
    'DELETE /scrape/:taskId',
    ...under('POST /', ['map', 'crawl', 'crawl/:crawlId/cancel', 'v2/scrape', 'v2/map', 'v2/crawl', 'v2/batch/scrape']),
    ...under('DELETE /', ['crawl/:crawlId', 'v2/crawl/:id', 'v2/batch/scrape/:id']),
    // To check webhooks. Replacing the secret would break the user's other receivers.
    'GET /scrape/webhook-secret',
  ]),
};

/** `path` is the route's pattern, such as `/source/:id`. */
export function scopeAllows(scope: Scope, method: string, path = ''): boolean {
  return scope === 'all' || ROUTES[scope].has(`${method === 'HEAD' ? 'GET' : method} ${path}`);
}
