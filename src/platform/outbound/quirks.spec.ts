import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { loopback } from '../../../test/support/loopback.js';
import { parseNetworks } from './sockets/networks.js';
import { tunnel } from './sockets/tunnel.js';
import { Outbound } from './outbound.js';

let outbound;
const open = (proxy?: string) => {
  const networks = { ...parseNetworks('127.0.0.1/32'), proxy: proxy ? new URL(proxy) : undefined };
  outbound = new Outbound({ networks, userAgent: 'Feedlog/test', hostDelays: false });
};
const get = (url, more = {}) => outbound.request({ url, maxBytes: 100_000, timeoutMs: 20_000, ...more });
const textAt = async (url, more = {}) => String((await get(url, more)).body);

beforeEach(() => open());
afterEach(() => outbound.close());

it('sends a cookie back within one chain of redirects, and not in the next fetch', async () => {
  const site = await loopback(({ url, headers }, res) => {
    if (url === '/hello')
      res.writeHead(302, { 'set-cookie': ['seen=1; Path=/', 'other=1; Path=/x'], location: '/' }).end();
    else if (headers.cookie) res.end(headers.cookie);
    else res.writeHead(302, { location: '/hello' }).end();
  });
  expect([await textAt(site.url), await textAt(site.url)]).toEqual(['seen=1', 'seen=1']);
  expect(site.requests.map(({ url }) => url)).toEqual(['/', '/hello', '/', '/', '/hello', '/']);
});

it.each([
  ['UTF-8', 'town=Li\xc3\xa8ge\xe2\x82\xac'],
  ['Latin-1', 'town=Li\xe8ge'],
])('sends a cookie in %s back as it came', async (_, cookie) => {
  const site = await loopback(({ headers, socket }, res) => {
    if (headers.cookie) res.end(headers.cookie);
    else
      socket.end(`HTTP/1.1 302 Found\r\nSet-Cookie: ${cookie}\r\nLocation: /\r\nConnection: close\r\n\r\n`, 'latin1');
  });
  expect(await textAt(site.url)).toBe(cookie);
});

it('takes 50 cookies from one answer', async () => {
  const cookies = Array.from({ length: 60 }, (_, index) => `c${index}=1`);
  const site = await loopback(({ headers }, res) => {
    if (headers.cookie) res.end(headers.cookie);
    else res.writeHead(302, { 'set-cookie': cookies, location: '/' }).end();
  });
  expect(await textAt(site.url)).toBe(cookies.slice(0, 50).join('; '));
});

it('asks once more for any type after a 406', async () => {
  const site = await loopback(({ headers }, res) => res.writeHead(headers.accept === '*/*' ? 200 : 406).end('feed'));
  expect((await get(site.url, { headers: { accept: 'text/xml' } })).status).toBe(200);
  const never = await loopback((_, res) => res.writeHead(406).end());
  expect((await get(never.url, { headers: { accept: 'text/xml' } })).status).toBe(406);
  expect(never.requests).toHaveLength(2);
});

describe('a sloppy answer', () => {
  const OK = 'HTTP/1.1 200 OK\r\n';
  it.each([
    ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 4\n\nfeed'],
    ['doubled carriage returns', 'HTTP/1.1 200 OK\r\r\nContent-Length: 4\r\r\n\r\r\nfeed'],
    ['a space before a colon', `${OK}Content-Length : 4\r\n\r\nfeed`],
    ['a space in a name, and a line with no colon', `${OK}X Odd: 1\r\nwarning\r\nContent-Length: 4\r\n\r\nfeed`],
    ['a control character in a value', `${OK}X-Odd: a\x01b\r\nContent-Length: 4\r\n\r\nfeed`],
    ['a folded header', `${OK}X-Odd: a\r\n b\r\nContent-Length: 4\r\n\r\nfeed`],
    ['its length twice', `${OK}Content-Length: 4\r\nContent-Length: 4\r\n\r\nfeed`],
    ['a length and chunks', `${OK}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nfeed\r\n0\r\n\r\n`],
    ['spaces after a chunk size', `${OK}Transfer-Encoding: chunked\r\n\r\n4  \r\nfeed\r\n0\r\n\r\n`],
    ['text after its body', `${OK}Content-Length: 4\r\n\r\nfeed<!-- 3 ms -->`],
    ['a 100 that nobody asked for', `HTTP/1.1 100 Continue\r\n\r\n${OK}Content-Length: 4\r\n\r\nfeed`],
    [
      'early hints first',
      `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK}X Odd: 1\r\nContent-Length: 4\r\n\r\nfeed`,
    ],
  ])('with %s is read, and its connection is not used again', async (_, answer) => {
    const site = await loopback(({ socket }) => socket.write(answer, 'latin1'));
    expect([await textAt(site.url), await textAt(site.url)]).toEqual(['feed', 'feed']);
    expect(site.connections).toBeGreaterThanOrEqual(site.requests.length);
  });

  it('keeps the last byte of a redirect that ends in "à"', async () => {
    const site = await loopback(({ url, socket }, res) =>
      url === '/' ? socket.end('HTTP/1.1 302 Found\nX Odd: 1\nLocation: /voilà\n\n') : res.end(url),
    );
    expect(await textAt(site.url)).toBe('/voil%C3%A0');
  });

  it('is dropped at shutdown', async () => {
    let asked = 0;
    const site = await loopback(({ socket }) => {
      socket.write('HTTP/1.1 200 OK\nX Odd: 1\nContent-Length: 9\n\nfeed');
      if (++asked === 2) outbound.close();
    });
    await expect(get(site.url, { timeoutMs: 10_000 })).rejects.toThrow('shutting down');
  });

  it('is still refused when it is cut off', async () => {
    const site = await loopback(({ socket }) => socket.end('HTTP/1.1 200 OK\nContent-Length: 9\n\nfeed'));
    await expect(get(site.url)).rejects.toMatchObject({ code: 'cut_off' });
  });

  it.each(['\n', '<!-- served in 3 ms -->'])('with %j after its gzip body is read', async (trailer) => {
    const body = Buffer.concat([gzipSync('feed'), Buffer.from(trailer)]);
    const site = await loopback((_, res) => res.writeHead(200, { 'content-encoding': 'gzip' }).end(body));
    expect(await textAt(site.url)).toBe('feed');
  });

  it('with text after a gzip body that names its file is read', async () => {
    const plain = gzipSync('feed');
    const body = Buffer.concat([
      plain.subarray(0, 10),
      Buffer.from('feed.xml\0'),
      plain.subarray(10),
      Buffer.from('<!-- -->'),
    ]);
    body[3] = 8;
    const site = await loopback((_, res) => res.writeHead(200, { 'content-encoding': 'gzip' }).end(body));
    expect(await textAt(site.url)).toBe('feed');
  });
});

describe('a page that redirects', () => {
  const ARTICLE = `<p>${'Words of an article. '.repeat(30)}</p>`;
  const refresh = (content) => `<meta http-equiv="Refresh" content="${content}">`;
  it.each([
    [refresh('0; url=/new') + ARTICLE, '/new'],
    [refresh("0;URL='/new?a=1&amp;b=2'"), '/new?a=1&b=2'],
    [`${refresh('5; /new')}<p>This page has moved.</p>`, '/new'],
    [`<noscript>${refresh('0; url=/new')}</noscript>`, '/new'],
    ['<script>window.location.replace("/new");</script>Redirecting', '/new'],
    [refresh('300; url=/new') + ARTICLE, '/old'],
    [`<noscript>${refresh('0; url=/new')}</noscript>${ARTICLE}`, '/old'],
    [`<!-- ${refresh('0; url=/new')} -->`, '/old'],
    [refresh('0; url=/old#top'), '/old'],
    [refresh('60'), '/old'],
    [refresh('0'), '/old'],
    [`<base href="/docs/">${refresh('0; url=new')}`, '/docs/new'],
    [refresh('0; url=/voilà'), '/voil%C3%A0'],
    [refresh('0; url=/caf&#233;'), '/caf%C3%A9'],
    [refresh('0; url=app://open') + ARTICLE, '/old'],
    [`<template>${refresh('0; url=/new')}</template>${ARTICLE}`, '/old'],
    [`<noscript>${refresh('0; url=/new')}</noscript><div id="app"></div><script src="/app.js"></script>`, '/old'],
  ])('%s ends at %s', async (html, path) => {
    const site = await loopback(({ url }, res) =>
      res.writeHead(200, { 'content-type': 'text/html' }).end(url === '/old' ? html : ARTICLE),
    );
    expect(await get(`${site.url}/old`, { followPageRedirects: true })).toMatchObject({
      url: site.url + path,
      permanent: false,
    });
  });

  it('is followed after a long style sheet', async () => {
    const stub = `<style>${'a{color:red}'.repeat(2000)}</style>${refresh('0; url=/new')}<p>This page has moved.`;
    const site = await loopback(({ url }, res) => res.end(url === '/new' ? ARTICLE : stub));
    expect(await textAt(site.url, { followPageRedirects: true })).toBe(ARTICLE);
  });

  it.each(['0', '0; url=/'])('to itself by %j is asked for once more, with the cookie that it set', async (content) => {
    const site = await loopback(({ headers }, res) =>
      res.writeHead(200, { 'set-cookie': 'seen=1' }).end(refresh(content) + (headers.cookie ? ARTICLE : 'Wait')),
    );
    expect(await textAt(site.url, { followPageRedirects: true })).toContain(ARTICLE);
    expect(site.requests).toHaveLength(2);
  });

  it('is held to the allowed networks', async () => {
    const forbidden = await loopback((_, res) => res.end(), '127.0.0.2');
    const site = await loopback((_, res) => res.end(refresh(`0; url=${forbidden.url}`)));
    await expect(get(site.url, { followPageRedirects: true })).rejects.toMatchObject({ code: 'blocked_address' });
    expect(forbidden.connections).toBe(0);
  });
});

describe('with a proxy', () => {
  async function proxy(status = 200) {
    const { server, port } = await loopback((_, res) => res.end(), '127.0.0.3');
    const asked = [];
    server.on('connect', ({ url, headers }, client) => {
      asked.push([url, headers['proxy-authorization']]);
      if (status !== 200) return client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
      const [host, target] = url.split(':');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client
        .pipe(connect(Number(target), host))
        .pipe(client)
        .on('error', () => undefined);
    });
    outbound.close();
    open(`http://name:p%40ss@127.0.0.3:${port}`);
    return asked;
  }

  it('tunnels to the address that the guard checked, and keeps the login from the site', async () => {
    const [asked, site] = [
      await proxy(),
      await loopback(({ headers }, res) => res.end(`${headers.host} ${headers['proxy-authorization']}`)),
    ];
    expect(await textAt(`http://localhost:${site.port}/`)).toBe(`localhost:${site.port} undefined`);
    expect(asked).toEqual([[`127.0.0.1:${site.port}`, `Basic ${btoa('name:p@ss')}`]]);
  });

  it('never asks the proxy for a forbidden address', async () => {
    const [asked, forbidden] = [await proxy(), await loopback((_, res) => res.end(), '127.0.0.2')];
    await expect(get(forbidden.url)).rejects.toMatchObject({ code: 'blocked_address' });
    expect(asked).toEqual([]);
  });

  it('reports a timeout when the proxy does not get through in time', async () => {
    const { server, url } = await loopback((_, res) => res.end());
    const waiting = new AbortController();
    server.on('connect', (_, client) => {
      client
        .on('error', () => undefined)
        .on('end', () => client.end())
        .resume();
      waiting.abort();
    });
    await expect(tunnel(new URL(url), '127.0.0.1', 80, waiting.signal)).rejects.toMatchObject({ code: 'timeout' });
  });

  it('names the proxy when that refuses, and does not go round it', async () => {
    const site = await loopback((_, res) => res.end());
    await proxy(407);
    await expect(get(site.url)).rejects.toThrow('FETCH_PROXY answered 407');
    expect(site.connections).toBe(0);
  });
});
