import { readSettings } from '../../src/platform/config/settings.js';
import { Feedlog } from '../support/feedlog.js';

const APP = 'https://app.example';
const feedlog = Feedlog.forTests({ CORS_ORIGINS: 'https://App.example:443/, moz-extension://abc' });
const preflight = (origin: string) =>
  feedlog.anonymous.send('OPTIONS', '/scrape', undefined, {
    origin,
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization,prefer',
  });

it.each([APP, 'moz-extension://abc'])('lets a page at %s send a bearer token, but not cookies', async (origin) => {
  const { status, headers } = await preflight(origin);
  expect(status).toBe(204);
  expect(headers.get('access-control-allow-origin')).toBe(origin);
  expect(headers.get('access-control-allow-headers')).toBe('authorization,prefer');
  expect(headers.has('access-control-allow-credentials')).toBe(false);
});

it('lets it read answers and refusals, with their headers', async () => {
  const answers = [await feedlog.user(), feedlog.anonymous].map((client) => client.get('/scrape', { origin: APP }));
  const seen = (await Promise.all(answers)).map(({ status, headers }) => [
    status,
    ...['allow-origin', 'expose-headers', 'allow-credentials'].map((name) => headers.get(`access-control-${name}`)),
  ]);
  expect(seen).toEqual([
    [200, APP, '*', null],
    [401, APP, '*', null],
  ]);
});

it.each(['https://app.example.evil.example', 'http://app.example', 'null'])('allows %s nothing', async (origin) => {
  expect((await preflight(origin)).headers.has('access-control-allow-origin')).toBe(false);
});

it.each(['app.example', 'https://app.example/path', 'https://*.example'])(
  'refuses to start with %s',
  (CORS_ORIGINS) => {
    expect(() => readSettings({ CORS_ORIGINS })).toThrow(/^CORS_ORIGINS: must be/);
  },
);
