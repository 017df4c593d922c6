import { loopback } from '../../../../test/support/loopback.js';
import { parseNetworks } from '../../../platform/outbound/sockets/networks.js';
import { Outbound } from '../../../platform/outbound/outbound.js';
import { Browser } from './browser.js';
import { PageError } from './page-error.js';
import { PageFetcher } from './page-fetcher.js';

const options = { networks: parseNetworks('127.0.0.1/32'), userAgent: 'Feedlog/test', hostDelays: false };
const outbound = new Outbound(options);
const browser = new Browser({ ...options, executable: '/no/such/chromium' });
const pauses = { pause: async () => undefined, pausedUntil: async () => 0 };
const fetcher = new PageFetcher({ outbound, browser, pauses, hostDelays: false });
const html = (_, res) => res.writeHead(200, { 'content-type': 'text/html; charset=koi8-r' }).end('<p>Hello');
const site = (robots, page = html) =>
  loopback((req, res) => (req.url === '/robots.txt' ? res.end(robots) : page(req, res)));
const paths = ({ requests }) => requests.map(({ url }) => url);
const outcome = (url, by = fetcher) =>
  by.fetch({ url }).then(
    () => 'ok',
    (error) => error.code,
  );

afterAll(() => outbound.close());

describe('robots.txt', () => {
  it('is fetched once for many pages', async () => {
    const server = await site('');
    const [page] = await Promise.all(['/a', '/b', '/c'].map((path) => fetcher.fetch({ url: server.url + path })));
    await fetcher.fetch({ url: `${server.url}/d` });
    expect(page).toEqual({
      url: `${server.url}/a`,
      isPdf: false,
      status: 200,
      headers: expect.objectContaining({ 'content-type': page!.contentType }),
      bytes: Buffer.from('<p>Hello'),
      contentType: 'text/html; charset=koi8-r',
    });
    expect(paths(server).sort()).toEqual(['/a', '/b', '/c', '/d', '/robots.txt']);
  });

  it.each([
    ['\ufeffUser-agent: *\r\nDisallow: /a # why', '/a/b', false],
    ['User-agent: *\nDisallow: /a\nAllow: /a/b', '/a/b', true],
    ['User-agent: *\nDisallow: /*.php$', '/x.php', false],
    ['User-agent: *\nDisallow: /*.php$', '/x.php?y', true],
    ['User-agent: *\nDisallow: /café', '/caf%c3%a9', false],
    ['User-agent: *\nDisallow: /\n\nUser-agent: FEEDLOG/1.0\nDisallow:', '/a', true],
    ['User-agent: Feedlog\nSitemap: /s.xml\nUser-agent: other\nDisallow: /a', '/a', false],
    ['User-agent: *\nDisallow: /b\nUser-agent: other\nDisallow: /a', '/a', true],
    ['User-agent: *\nDisallow: /b\nUser-agent: other\nAllow: /\nUser-agent: *\nDisallow: /a', '/a', false],
    ['User-agent: *\nDisallow: /?q[]=', '/?q[]=1', false],
    ['User-agent: *\nDisallow: /?q[]=', '/?q%5b%5D=1', false],
    ['User-agent: *\nDisallow: /a|b', '/a|b', false],
    ['User-agent: *\nDisallow: /%62az', '/baz', false],
    ['User-agent: *\nDisallow: /baz', '/%62az', false],
    ['User-agent: *\nDisallow: /voilà \t', '/voil%C3%A0', false],
    ['User-agent: *\nDisallow: /a%2Fb', '/a/b', true],
    ['User-agent: *\nDisallow: /a%2Fb', '/a%2fb', false],
    ['User-agent: *\nDisallow: /*?to=a%3A/b', '/go?to=a:%2Fb', false],
    ['User-agent: *\nDisallow: /a-%2A', '/a-*', false],
    ['User-agent: *\nDisallow: /a-%2A', '/a-b', true],
    ['User-agent: *\nDisallow: /a%24', '/a$b', false],
    ['User-agent: *\nDisallow: /ab*b$', '/ab', true],
    ['User-agent: *\nDisallow: /\nAllow: /$', '/', true],
    ['User-agent: *\nDisallow: /%61\nAllow: /a', '/a', true],
    ['User-agent: *\nDisallow: /\n\nUser-agent: Feedlog', '/a', true],
    ['User-agent: *\nDisallow: /\n\nUser-agent: Feedlog\nUser-agent: other\n', '/a', true],
    ['User-agent: Feedlog\nCrawl-delay: 0\nUser-agent: *\nDisallow: /', '/a', true],
    ['Disallow: /a\nUser-agent: *\nDisallow: /b', '/a', true],
    ['<!doctype html><p>Not found', '/a', true],
  ])('%j allows %s: %s', async (robots, path, allowed) => {
    const server = await site(robots);
    expect(await outcome(server.url + path)).toBe(allowed ? 'ok' : 'robots_disallowed');
    expect(paths(server).includes(path)).toBe(allowed);
  });

  it('is read even with thousands of agents and rules in one group', async () => {
    const server = await site(`${'User-agent: *\n'.repeat(15_000)}${'Disallow: /*a*b\n'.repeat(15_000)}Disallow: /a\n`);
    expect(await outcome(`${server.url}/${'a'.repeat(8000)}`)).toBe('robots_disallowed');
  });

  it('is obeyed where a redirect leads', async () => {
    const closed = await site('User-agent: *\nDisallow: /');
    const open = await site('', (_, res) => res.writeHead(302, { location: `${closed.url}/a` }).end());
    expect(await outcome(open.url)).toBe('robots_disallowed');
    expect(paths(closed)).toEqual(['/robots.txt']);
  });

  it('forbids all while it fails, and nothing when it is absent', async () => {
    let status = 503;
    const server = await loopback((req, res) =>
      req.url === '/robots.txt'
        ? res.writeHead(status, { 'retry-after': '7' }).end('User-agent: *\nDisallow: /')
        : html(req, res),
    );
    await expect(fetcher.fetch(server)).rejects.toMatchObject({
      code: 'robots_unavailable',
      retryable: true,
      retryAfterMs: 7000,
    });
    status = 403;
    expect(await outcome(server.url)).toBe('ok');
  });

  it('still comes for one page when another that waited for it is cancelled', async () => {
    const abort = new AbortController();
    const server = await loopback((req, res) => (abort.abort('cancelled'), html(req, res)));
    const cancelled = fetcher.fetch({ url: server.url, signal: abort.signal });
    const other = outcome(server.url);
    await expect(cancelled).rejects.toBe('cancelled');
    expect(await other).toBe('ok');
  });
});

describe('Crawl-delay', () => {
  const polite = new PageFetcher({ outbound, browser, pauses, hostDelays: true });

  it('lets a page wait, and postpones one that would wait long', async () => {
    const server = await site('User-agent: *\nCrawl-delay: 3600');
    const abort = new AbortController();
    expect(await outcome(server.url, polite)).toBe('ok');
    const later = [1, 2].map(() => polite.fetch({ url: server.url, signal: abort.signal }));
    await expect(Promise.race(later)).rejects.toMatchObject({
      code: 'host_busy',
      retryable: true,
      retryAfterMs: expect.any(Number),
    });
    abort.abort('cancelled');
    expect(await Promise.allSettled(later)).toContainEqual({ status: 'rejected', reason: 'cancelled' });
    expect(paths(server)).toEqual(['/robots.txt', '/']);
  });
});

describe('failures', () => {
  it.each([
    [404, false],
    [403, false],
    [408, true],
    [502, true],
  ])('status %d is retryable: %s', async (status, retryable) => {
    const server = await site('', (_, res) => res.writeHead(status, { 'content-type': 'application/json' }).end('{}'));
    await expect(fetcher.fetch(server)).rejects.toMatchObject({
      code: 'http_status',
      retryable,
      message: expect.stringContaining(`${status}`),
    });
  });

  it.each(
    [
      ['video/mp4', Buffer.alloc(11 * 1024 * 1024), 'video/mp4'],
      ['image/svg+xml', '<svg/>', 'an image'],
      ['application/octet-stream', Buffer.from('89504e470d0a1a0a0000000d', 'hex'), 'an image'],
      ['application/zip', 'PK', 'application/zip'],
      ['text/xml', '<rss/>', 'XML'],
    ].map(([type, body, named]) => [type, named, body]),
  )('%s is refused as %s', async (type, named, body) => {
    const server = await site('', (_, res) => res.setHeader('content-type', type).end(body));
    await expect(fetcher.fetch(server)).rejects.toMatchObject({
      code: 'not_a_page',
      retryable: false,
      message: expect.stringContaining(named),
    });
  });

  it.each([
    ['', '<p>No type'],
    ['text/plain', 'Just text'],
    ['TEXT/HTML', Buffer.from('\ufeff<p>Wide', 'utf16le')],
    ['application/xml', '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>'],
  ])('%j can be a page', async (type, body) => {
    expect(await outcome((await site('', (_, res) => res.setHeader('content-type', type).end(body))).url)).toBe('ok');
  });

  it('reports a blocked address as a PageError, rendered or not', async () => {
    const forbidden = await loopback(html, '127.0.0.2');
    for (const attempt of [() => fetcher.fetch(forbidden), () => fetcher.render(forbidden)]) {
      const error = await attempt().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(PageError);
      expect(error).toMatchObject({ code: 'blocked_address', retryable: false });
    }
    expect(forbidden.connections).toBe(0);
  });

  it('says how to install a missing Chromium', async () => {
    await expect(fetcher.render(await site(''))).rejects.toMatchObject({
      code: 'browser_missing',
      retryable: false,
      message: expect.stringContaining('apt install chromium'),
    });
  });
});
