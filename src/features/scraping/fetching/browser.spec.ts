import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { loopback } from '../../../../test/support/loopback.js';
import { parseNetworks } from '../../../platform/outbound/sockets/networks.js';
import { Outbound } from '../../../platform/outbound/outbound.js';
import { Browser } from './browser.js';
import { PageFetcher } from './page-fetcher.js';

const chromium = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });
const withChromium = chromium ? describe : describe.skip;
const FILLER = `<p>${'Enough text to be a finished page. '.repeat(4)}</p>`;

/** Serves a string as HTML, and calls a function as the handler. */
const site = (routes, host) =>
  loopback((req, res) => {
    const route = routes[req.url];
    if (typeof route === 'function') return route(req, res);
    res.writeHead(route ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(route);
  }, host);
const redirect = (location) => (_, res) => res.writeHead(302, { location }).end();

withChromium(chromium ? 'in real Chromium' : 'in real Chromium (skipped: it is not installed)', () => {
  let folder, options, browser, outbound, fetcher;
  const pid = () => Number(readFileSync(join(folder, 'pid'), 'utf8'));
  const fails = (promise, code, retryable = false) => expect(promise).rejects.toMatchObject({ code, retryable });

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'feedlog-browser-'));
    const executable = join(folder, 'chromium');
    writeFileSync(executable, `#!/bin/sh\necho $$ > '${folder}/pid'\nexec '${chromium}' "$@"\n`, { mode: 0o755 });
    options = { networks: parseNetworks('127.0.0.1/32'), userAgent: 'Feedlog/test', hostDelays: false, executable };
    browser = new Browser(options);
    outbound = new Outbound(options);
    fetcher = new PageFetcher({
      outbound,
      browser,
      pauses: { pause: async () => undefined, pausedUntil: async () => 0 },
      hostDelays: false,
    });
  });

  afterAll(async () => {
    outbound.close();
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  it('sends given headers and cookies to their own origin only, from redirects, scripts, frames and images', async () => {
    const other = await site({
      '/frame': (_, res) =>
        res.setHeader('content-type', 'text/html').end(`<script>fetch('${own.url}/by-frame')</script>`),
    });
    const own = await site({
      '/': (_, res) => res.writeHead(302, { location: '/page', 'set-cookie': 'set=2' }).end(),
      '/page': `${FILLER}<img src="/image"><img src="/away"><iframe src="${other.url}/frame"></iframe>
        <script>fetch('/data'); fetch('/away'); fetch('${other.url}/data'); document.write(document.cookie)</script>`,
      '/away': redirect(`${other.url}/redirected`),
    });
    const originHeaders = { url: own.url, headers: { 'X-Key': 'secret', Cookie: 'given=secret' } };
    const screenshot = { width: 400, height: 400, fullPage: false };
    const { html } = await browser.render({ url: own.url, originHeaders, screenshot });
    const sent = Object.fromEntries(
      own.requests.map(({ url, headers }) => [url, `${headers['x-key']} ${headers.cookie}`]),
    );
    expect(sent).toMatchObject({
      '/': 'secret given=secret',
      '/page': 'secret given=secret; set=2',
      '/data': 'secret given=secret; set=2',
      '/image': 'secret given=secret; set=2',
      '/by-frame': expect.not.stringContaining('secret'),
    });
    expect(new Set(other.requests.map(({ url }) => url))).toEqual(new Set(['/frame', '/data', '/redirected']));
    expect(JSON.stringify(other.requests.map(({ headers }) => headers)) + html).not.toContain('secret');
  });

  it('reads a page made by scripts, and keeps nothing for the next', async () => {
    const server = await site({
      '/': '<script>location = "/app"</script>',
      '/data': (_, res) => setTimeout(() => res.end('Señor Script'), 700),
      '/app': `${FILLER}<h1></h1><x-card>slotted</x-card><img src="/picture"><noscript>Enable scripts</noscript><script>
        document.title = 'visits:' + (localStorage.visits ?? 0) + document.cookie;
        localStorage.visits = document.cookie = 'seen=1';
        document.querySelector('x-card').attachShadow({ mode: 'open' }).innerHTML = '<b>shadow <slot></slot></b>';
        alert('in the way');
        fetch('/data').then((r) => r.text()).then((text) => (document.querySelector('h1').textContent = text));
      </script>`,
    });
    const first = await fetcher.render(server);
    expect(first.url).toBe(`${server.url}/app`);
    expect(first.html).toContain('<h1>Señor Script</h1><x-card><b>shadow <slot>slotted</slot></b></x-card>');
    expect(first.html).not.toContain('Enable scripts');
    expect((await fetcher.render(server)).html).toContain('<title>visits:0</title>');
    expect(server.requests.map(({ url }) => url)).not.toContain('/picture');
  });

  it('lets a page reach allowed addresses and no other, by any means', async () => {
    const reach = async (host) => {
      const target = await site({}, host);
      const udp = createSocket('udp4').unref();
      await once(udp.bind(0, host), 'listening');
      let datagrams = 0;
      udp.on('message', () => datagrams++);
      const [tcpAt, udpAt] = [target.port, udp.address().port].map((port) => `${host}:${port}`);
      const server = await site({
        '/outgoing': redirect(`${target.url}/redirected`),
        '/': `<link rel="preconnect" href="${target.url}"><link rel="stylesheet" href="${target.url}/style">
          <iframe src="${target.url}/frame"></iframe><script src="${target.url}/script"></script><script>
          fetch('${target.url}/fetch');
          fetch('https://${tcpAt}/');
          fetch('/outgoing', { mode: 'no-cors' });
          navigator.sendBeacon('${target.url}/beacon');
          new WebSocket('ws://${tcpAt}/socket');
          new Worker(URL.createObjectURL(new Blob(["fetch('${target.url}/worker')"])));
          new WebTransport('https://${udpAt}/');
          const turn = { urls: 'turn:${tcpAt}?transport=tcp', username: 'u', credential: 'c' };
          const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${udpAt}' }, turn] });
          peer.createDataChannel('');
          peer.setLocalDescription().then(() => document.body.append('all', 'tried'));
        </script>`,
      });
      expect((await browser.render(server)).html).toContain('alltried');
      udp.close();
      return { connections: target.connections, datagrams, paths: target.requests.map(({ url }) => url) };
    };
    const [allowed, forbidden] = await Promise.all([reach('127.0.0.1'), reach('127.0.0.2')]);
    expect(allowed.paths).toEqual(
      expect.arrayContaining(['/style', '/frame', '/script', '/fetch', '/redirected', '/beacon', '/socket', '/worker']),
    );
    expect(forbidden).toEqual({ connections: 0, datagrams: 0, paths: [] });
  });

  it('does not go to a forbidden address itself', async () => {
    const forbidden = await site({}, '127.0.0.2');
    const server = await site({
      '/http': redirect(`http://[::ffff:127.0.0.2]:${forbidden.port}/`),
      '/script': `<script>location = '${forbidden.url}'</script>`,
    });
    for (const url of [forbidden.url, `${server.url}/http`, `${server.url}/script`]) {
      await fails(browser.render({ url }), 'blocked_address');
    }
    expect(forbidden.connections).toBe(0);
  });

  it('logs in with the credentials in the address, which scripts never see and other origins never get', async () => {
    const guarded = (body) => (req, res) =>
      req.headers.authorization === `Basic ${btoa('ann:p@ss')}`
        ? res.writeHead(200, { 'content-type': 'text/html' }).end(body)
        : res.writeHead(401, { 'www-authenticate': 'Basic realm="site"' }).end();
    const other = await site({ '/': guarded('') });
    const server = await site({
      '/': guarded(`${FILLER}<script src="${other.url}"></script><script>
        fetch('data').then((answer) => answer.text()).then((text) => document.body.append(text, document.URL));
        </script>`),
      '/data': guarded('Fetched at '),
    });
    const { html } = await browser.render({ url: server.url.replace('//', '//ann:p%40ss@') });
    expect(html).toContain(`Fetched at ${server.url}/`);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect((await browser.render({ url: server.url.replace('//', '//ann:wrong@') })).status).toBe(401);
  });

  it('reads no local file', async () => {
    writeFileSync(join(folder, 'secret.js'), 'document.title = "leak" + "ed"');
    const url = `file://${folder}/secret.js`;
    const server = await site({
      '/': `${FILLER}<script src="${url}"></script><script>location = '${url}'</script>`,
      '/outgoing': redirect(url),
    });
    await fails(browser.render({ url }), 'invalid_url');
    await fails(browser.render({ url: `${server.url}/outgoing` }), 'invalid_url');
    expect(await browser.render(server)).toMatchObject({
      url: `${server.url}/`,
      html: expect.not.stringContaining('leak'),
    });
  });

  it('obeys robots.txt where a redirect or a script leads', async () => {
    const server = await site({
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/http': redirect('/private'),
      '/script': '<script>location = "/private"</script>',
    });
    for (const path of ['/http', '/script'])
      await fails(fetcher.render({ url: server.url + path }), 'robots_disallowed');
    expect(server.requests.map(({ url }) => url)).not.toContain('/private');
  });

  it.each([
    ['http_status', true, (_, res) => res.writeHead(503).end()],
    ['http_status', false, (_, res) => res.writeHead(404, { 'content-type': 'text/html' }).end(FILLER)],
    ['not_a_page', false, (_, res) => res.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF-')],
    ['not_a_page', false, (_, res) => res.writeHead(200, { 'content-disposition': 'attachment' }).end('x')],
    [
      'cut_off',
      true,
      (req) => req.socket.end(`HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n${FILLER}`),
    ],
    ['too_many_redirects', false, redirect('/')],
    ['too_large', false, `${FILLER}<script>document.body.append(new Comment('x'.repeat(11e6)))</script>`],
    ['too_large', false, '<script>fetch("/big").then((r) => r.arrayBuffer())</script>'],
  ])('fails with %s (%#)', async (code, retryable, route) => {
    const server = await site({ '/': route, '/big': (_, res) => res.end(Buffer.alloc(51 * 1024 * 1024)) });
    await fails(fetcher.render(server), code, retryable);
  });

  it('stops when cancelled', async () => {
    const abort = new AbortController();
    const server = await site({ '/': () => abort.abort('cancelled') });
    await expect(browser.render({ url: server.url, signal: abort.signal })).rejects.toBe('cancelled');
  });

  it('fails the page when the browser is killed, and starts another for the next', async () => {
    const server = await site({ '/': FILLER, '/kill': () => process.kill(pid(), 'SIGKILL') });
    await fails(browser.render({ url: `${server.url}/kill` }), 'browser_failed', true);
    const killed = pid();
    expect((await browser.render(server)).status).toBe(200);
    expect(pid()).not.toBe(killed);
  });

  it('ends a script that never does, and closes when idle', async () => {
    const hasty = new Browser({ ...options, timeoutMs: 1500, idleMs: 50 });
    await fails(hasty.render(await site({ '/': '<script>for (;;);</script>' })), 'timeout', true);
    const untilGone = async () => {
      while (process.kill(pid(), 0)) await sleep(50);
    };
    await expect(untilGone()).rejects.toMatchObject({ code: 'ESRCH' });
    await hasty.close();
  });
});
