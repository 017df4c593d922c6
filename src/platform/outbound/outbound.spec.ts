import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { loopback } from '../../../test/support/loopback.js';
import { until } from '../../../test/support/until.js';
import { MAX_IDLE_ORIGINS } from './sockets/connections.js';
import { firstRequest, redirectedRequest } from './requests/http-request.js';
import { parseNetworks } from './sockets/networks.js';
import { CONNECTIONS_PER_HOST, Outbound } from './outbound.js';

let outbound;
const open = (networks = '127.0.0.1/32', hostDelays = false) => {
  outbound = new Outbound({ networks: parseNetworks(networks), userAgent: 'Feedlog/test', hostDelays });
};
const get = (url, more = {}) => outbound.request({ url, maxBytes: 10_000, timeoutMs: 20_000, ...more });
const fails = (promise, code, retryable) => expect(promise).rejects.toMatchObject({ code, retryable });
const ok = (_, res) => res.end('ok');
const redirect =
  (location, status = 302) =>
  (_, res) =>
    res.writeHead(status, { location, 'set-cookie': 'a=1' }).end();
const raw = (bytes) => loopback((req) => req.socket.end(bytes));
const encoded = (coding, bytes) => loopback((_, res) => res.writeHead(200, { 'content-encoding': coding }).end(bytes));

beforeEach(() => open());
afterEach(() => outbound.close());

describe('the guard', () => {
  it.each(['127.0.0.2', '0x7f.0.0.2', '2130706434', '[::ffff:127.0.0.2]'])('never connects to %s', async (host) => {
    const forbidden = await loopback(ok, '127.0.0.2');
    const allowed = await loopback(redirect(`http://${host}:${forbidden.port}/`));
    await fails(get(`http://${host}:${forbidden.port}/`), 'blocked_address', false);
    await fails(get(`https://${host}:${forbidden.port}/`), 'blocked_address', false);
    await expect(get(allowed.url)).rejects.toThrow('FETCH_NETWORKS');
    expect(forbidden.connections).toBe(0);
  });

  it('judges a name by what it resolves to', async () => {
    const site = await loopback(ok);
    expect((await get(`http://localhost:${site.port}/`)).status).toBe(200);
    outbound.close();
    open('public');
    await fails(get(`http://localhost:${site.port}/`), 'blocked_address', false);
    await fails(get(`https://localhost:${site.port}/`), 'blocked_address', false);
    expect(site.connections).toBe(1);
  });

  it('speaks only http and https', async () => {
    await fails(get('ftp://127.0.0.1/'), 'invalid_url', false);
    await fails(get((await loopback(redirect('data:,x'))).url), 'invalid_url', false);
  });
});

describe('answers', () => {
  it('returns any status, with one value for each header', async () => {
    const site = await loopback((_, res) =>
      res.writeHead(503, { ETag: ['"a"', '"b"'], 'Cache-Control': ['public', 'max-age=5'] }).end('later'),
    );
    const { status, headers, body } = await get(site.url, { headers: { 'If-None-Match': '"é"', Range: undefined } });
    expect([status, String(body), headers.etag]).toEqual([503, 'later', '"a"']);
    expect(headers['cache-control']).toBe('public, max-age=5');
    expect(site.requests[0].headers).toMatchObject({ 'user-agent': 'Feedlog/test', 'if-none-match': '"é"' });
  });

  it('takes a 304 that describes the body it does not send', async () => {
    const site = await raw('HTTP/1.1 304 Not Modified\r\nContent-Length: 99999\r\nContent-Encoding: gzip\r\n\r\n');
    expect((await get(site.url)).status).toBe(304);
  });

  it.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
    ['GZIP, br', (bytes) => brotliCompressSync(gzipSync(bytes))],
    ['UTF-8', (bytes) => bytes],
  ])('decodes %s, up to the limit and no further', async (coding, compress) => {
    const site = await encoded(coding, compress('x'.repeat(10_000)));
    expect(String((await get(site.url)).body)).toBe('x'.repeat(10_000));
    await fails(get(site.url, { maxBytes: 9999 }), 'too_large', false);
  });

  it('stops an endless body, or leaves it unread when asked', async () => {
    const site = await loopback((_, res) => res.on('drain', () => res.write('x'.repeat(1e5))).write('x'.repeat(1e5)));
    await fails(get(site.url, { maxBytes: 1e6 }), 'too_large', false);
    expect((await get(site.url, { wantsBody: () => false })).body).toHaveLength(0);
  });

  it.each([
    'Content-Length: 10\r\n\r\nhalf',
    'Connection: close\r\nContent-Length: 10\r\n\r\nhalf',
    'Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n',
    'Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n',
  ])('fails a body that ends early: %j', async (rest) => {
    await fails(get((await raw(`HTTP/1.1 200 OK\r\n${rest}`)).url), 'cut_off', true);
  });

  it('tells compression that is cut off from compression that is corrupt', async () => {
    await fails(get((await encoded('gzip', gzipSync('some text').subarray(0, 15))).url), 'cut_off', true);
    await fails(get((await encoded('br', brotliCompressSync('some text').subarray(0, 5))).url), 'cut_off', true);
    await fails(get((await encoded('gzip', 'plain text')).url), 'bad_response', false);
  });

  it('refuses a switch of protocol', async () => {
    const site = await raw('HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n');
    await fails(get(site.url), 'bad_response', false);
  });

  it('names what went wrong, and no secret', async () => {
    const site = await raw('220 mail server ready\r\n');
    await fails(get(site.url), 'bad_response', false);
    await fails(get(`https://127.0.0.1:${site.port}/`), 'tls', false);
    site.server.close();
    await expect(get(`http://me:secret@127.0.0.1:${site.port}/secret?secret`)).rejects.toMatchObject({
      code: 'connection',
      message: `The connection to 127.0.0.1:${site.port} failed (ECONNREFUSED).`,
    });
  });
});

describe('redirects', () => {
  it.each([
    ['/301/308/', true],
    ['/301/302/', false],
    ['/307/301/', false],
    ['/', false],
  ])('%s is permanent: %s', async (path, permanent) => {
    const site = await loopback((req, res) =>
      req.url === '/' ? res.end() : redirect(req.url.slice(4), Number(req.url.slice(1, 4)))(req, res),
    );
    expect(await get(site.url + path)).toMatchObject({ url: `${site.url}/`, permanent });
  });

  it.each([
    ['utf8', '/a/caf%C3%A9'],
    ['latin1', '/a/caf%E9'],
  ])('follows a relative Location in %s', async (encoding, path) => {
    const moved = Buffer.from('HTTP/1.1 302 Found\r\nLocation: ../café\r\n\r\n', encoding);
    const site = await loopback((req, res) => (req.url === '/a/b/c' ? req.socket.end(moved) : res.end()));
    expect((await get(`${site.url}/a/b/c`)).url).toBe(site.url + path);
  });

  it('keeps credentials to their origin, and sends no cookie or Referer', async () => {
    const other = await loopback(ok);
    const site = await loopback((req, res) => redirect(req.url === '/' ? '/next' : other.url)(req, res));
    await get(site.url, { credentials: { username: 'me', password: 'p@ss' } });
    await get(`http://me:p%40ss@127.0.0.1:${site.port}/`);
    expect(site.requests.map((req) => req.headers.authorization)).toEqual(Array(4).fill(`Basic ${btoa('me:p@ss')}`));
    for (const { headers } of other.requests) expect(Object.keys(headers).join()).not.toMatch(/auth|cookie|referer/);
    expect(other.requests).toHaveLength(2);
  });

  it('keeps credentials on an upgrade to https, but not on a downgrade', () => {
    const sent = (url, to) => redirectedRequest(firstRequest({ url }, ''), 301, to).headers.authorization;
    expect(sent('http://me:pw@feeds.example/', 'https://feeds.example/')).toBe(`Basic ${btoa('me:pw')}`);
    expect(sent('https://me:pw@feeds.example/', 'http://feeds.example/')).toBeUndefined();
  });

  it.each([
    [307, 'POST hello'],
    [303, 'GET '],
  ])('after a %s, a POST arrives as %j', async (status, expected) => {
    const echo = await loopback(async (req, res) => res.end(`${req.method} ${await text(req)}`));
    const site = await loopback(redirect(echo.url, status));
    expect(String((await get(site.url, { method: 'POST', body: 'hello' })).body)).toBe(expected);
  });

  it('gives up on a loop, and follows none when told not to', async () => {
    const site = await loopback(redirect('/'));
    await fails(get(site.url), 'too_many_redirects', false);
    expect(site.requests).toHaveLength(11);
    expect((await get(site.url, { followRedirects: false })).status).toBe(302);
  });

  it('lets beforeRequest refuse a redirect', async () => {
    const site = await loopback(redirect('/private'));
    const refusal = new Error('no');
    const beforeRequest = (url) => (url.pathname === '/private' ? Promise.reject(refusal) : Promise.resolve());
    await expect(get(site.url, { beforeRequest })).rejects.toBe(refusal);
    expect(site.requests).toHaveLength(1);
  });
});

describe('deadlines and connections', () => {
  it('has one deadline for silence, a trickle and slow redirects', async () => {
    const silent = await loopback(() => undefined);
    const trickle = await loopback((_, res) => {
      const timer = setInterval(() => res.write('x'), 20);
      res.on('close', () => clearInterval(timer));
    });
    const slow = await loopback((req, res) => setTimeout(redirect('/'), 80, req, res));
    await Promise.all([silent, trickle, slow].map(({ url }) => fails(get(url, { timeoutMs: 200 }), 'timeout', true)));
  });

  it('does not take a body that runs until the connection closes for whole when time runs out', async () => {
    const site = await loopback((req) => req.socket.write('HTTP/1.1 200 OK\r\n\r\nhalf'));
    await fails(get(site.url, { timeoutMs: 200 }), 'timeout', true);
    expect(String((await get((await raw('HTTP/1.1 200 OK\r\n\r\nwhole')).url)).body)).toBe('whole');
  });

  it('keeps a connection after an empty answer, and drops one that sends what nobody asked for', async () => {
    const site = await loopback((req, res) => (req.url === '/same' ? res.writeHead(304).end() : res.end('asked')));
    await get(`${site.url}/same`);
    await get(`${site.url}/same`);
    expect(site.connections).toBe(1);
    const { socket } = site.requests[0];
    socket.write('HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nunasked');
    await once(socket, 'close');
    expect(String((await get(site.url)).body)).toBe('asked');
  });

  it('queues for a busy host without spending the deadline or holding up others', async () => {
    const held = [];
    const busy = await loopback((req, res) => (req.url === '/hold' ? held.push(res) : res.end()));
    const first = Array.from({ length: CONNECTIONS_PER_HOST }, () => get(`${busy.url}/hold`));
    const queued = get(busy.url, { timeoutMs: 1000 });
    expect((await get((await loopback(ok)).url)).status).toBe(200);
    // This deadline begins after the queued request's would have, and is as long.
    await fails(get((await loopback(() => undefined)).url, { timeoutMs: 1000 }), 'timeout', true);
    expect(busy.requests).toHaveLength(CONNECTIONS_PER_HOST);
    held.forEach((res) => res.end());
    await Promise.all(first);
    expect((await queued).status).toBe(200);
    expect(busy.connections).toBe(CONNECTIONS_PER_HOST);
  });

  it('keeps idle connections to a bounded number of origins', async () => {
    const sites = await Promise.all(Array.from({ length: MAX_IDLE_ORIGINS + 20 }, () => loopback(ok)));
    const closed = new Set();
    for (const site of sites) {
      await get(site.url);
      site.requests[0].socket.on('close', () => closed.add(site));
    }
    await until(() => closed.size >= 20);
    expect(closed.has(sites.at(-1))).toBe(false);
  });

  it('asks again when a kept connection turns out to be closed', async () => {
    const site = await loopback((req, res) => (site.requests.length === 1 ? req.socket.destroy() : res.end()));
    await get(site.url);
    expect((await get(site.url)).status).toBe(200);
    expect(site.connections).toBe(2);
  });

  it('ends running and queued requests on an abort, and on closing', async () => {
    outbound.close();
    open('127.0.0.1/32', true);
    const site = await loopback((_, res) => res.write('x'));
    const abort = new AbortController();
    const aborted = Promise.allSettled([1, 2].map(() => get(site.url, { signal: abort.signal })));
    await once(site.server, 'request');
    abort.abort('cancelled');
    expect((await aborted).map(({ reason }) => reason)).toEqual(['cancelled', 'cancelled']);
    const dropped = Promise.all([1, 2].map(() => fails(get(site.url), 'connection', true)));
    await once(site.server, 'request');
    outbound.close();
    await dropped;
  });
});
