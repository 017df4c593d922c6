import { gzipSync } from 'node:zlib';
import { Feedlog } from '../support/feedlog.js';

const feedlog = Feedlog.forTests();

const assetsOf = (html: string) => [...html.matchAll(/"(assets\/[^"]+)"/g)].map(([, path]) => `/${path}`);

it('serves the reader to anyone, under a policy that allows no inline or outside code', async () => {
  const { status, headers } = await feedlog.anonymous.get('/?from=a-link');
  expect([status, headers.get('content-type'), headers.get('cache-control')]).toEqual([
    200,
    'text/html; charset=utf-8',
    'no-cache',
  ]);
  const policy = headers.get('content-security-policy')!.split('; ');
  expect(policy).toEqual(expect.arrayContaining(["default-src 'none'", "script-src 'self'", "style-src 'self'"]));
});

it.each(['br', 'gzip'])('serves each asset compressed with %s, to be cached for good', async (encoding) => {
  const assets = assetsOf((await feedlog.anonymous.get('/')).text);
  expect(assets.length).toBeGreaterThan(2);
  for (const path of assets) {
    const { status, headers } = await feedlog.anonymous.get(path, { 'accept-encoding': encoding });
    expect([status, headers.get('content-encoding')]).toEqual([200, encoding]);
    expect(headers.get('cache-control')).toContain('immutable');
  }
});

it('answers 404 for any other name, and lets no cache keep that', async () => {
  for (const name of ['missing.js', '..%2Freader.html', '..%2F..%2Fmain.js']) {
    const { status, headers } = await feedlog.anonymous.get(`/assets/${name}`);
    expect([status, headers.get('cache-control') ?? '']).toEqual([404, expect.not.stringContaining('immutable')]);
  }
});

it('keeps the first load within 80 KB gzipped', async () => {
  const { text } = await feedlog.anonymous.get('/');
  const assets = await Promise.all(assetsOf(text).map(async (path) => (await feedlog.anonymous.get(path)).text));
  expect([text, ...assets].reduce((bytes, file) => bytes + gzipSync(file).length, 0)).toBeLessThanOrEqual(80_000);
});
