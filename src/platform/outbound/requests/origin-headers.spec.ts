import { loopback } from '../../../../test/support/loopback.js';
import { Outbound } from '../outbound.js';
import { parseNetworks } from '../sockets/networks.js';
import { headersFor } from './origin-headers.js';

it.each([
  ['http://site.example/a', 'http://site.example/b', true],
  ['http://site.example/a', 'https://site.example/a', true],
  ['https://site.example/a', 'http://site.example/a', false],
  ['https://site.example/a', 'https://site.example:8443/a', false],
  ['https://site.example/a', 'https://www.site.example/a', false],
])('headers for %s go to %s: %s', (url, target, isSent) => {
  expect(headersFor(new URL(target), { url, headers: { 'X-Key': 'k' } })).toEqual(isSent ? { 'x-key': 'k' } : {});
});

it('sends them on each redirect to their origin, with the cookies that it sets, and to no other', async () => {
  const other = await loopback((_, res) => res.writeHead(302, { location: `${site.url}/end` }).end());
  const site = await loopback((req, res) =>
    req.url === '/end' ? res.end() : res.writeHead(302, { location: other.url, 'set-cookie': 'b=new' }).end(),
  );
  const outbound = new Outbound({ networks: parseNetworks('127.0.0.1/32'), userAgent: 'test', hostDelays: false });
  const originHeaders = { url: site.url, headers: { 'X-Key': 'k', Cookie: 'a=1; b=old' } };
  await outbound.request({ url: site.url, originHeaders, maxBytes: 100, timeoutMs: 20_000 });
  outbound.close();
  const seen = ({ requests }) => requests.map(({ headers }) => [headers['x-key'], headers.cookie]);
  expect(seen(site)).toEqual([
    ['k', 'a=1; b=old'],
    ['k', 'a=1; b=new'],
  ]);
  expect(seen(other)).toEqual([[undefined, undefined]]);
});
