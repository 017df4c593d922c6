import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';

const WEB = { 'feedlog-client': 'web' };
const feedlog = Feedlog.forTests({ TRUST_PROXY: '127.0.0.1' });
const { anonymous } = feedlog;

async function signedIn(headers = {}) {
  const user = await feedlog.user();
  const credentials = { username: user.username, password: PASSWORD };
  const answer = await anonymous.send('POST', '/session', credentials, { ...WEB, ...headers });
  const setCookie = answer.headers.get('set-cookie')!;
  return { user, credentials, answer, setCookie, cookie: setCookie.split(';')[0]! };
}

describe('the session cookie', () => {
  it('is hidden from scripts, and stands for the user until sign-out', async () => {
    const { user, answer, setCookie, cookie } = await signedIn();
    expect(setCookie).toMatch(/^feedlog_session=\w+; Path=\/; Expires=[^;]+; HttpOnly; SameSite=Strict$/);
    expect(answer.text).not.toContain(cookie.split('=')[1]);
    expect(await anonymous.ok('GET', '/session', undefined, { cookie })).toEqual({
      user: { id: user.id, username: user.username },
      signUp: 'open',
      signOn: false,
      signOnLinked: false,
    });
    const unread = await anonymous.get('/unread', { cookie });
    expect([unread.status, unread.headers.get('cache-control')]).toEqual([200, 'no-store']);

    const out = await anonymous.send('DELETE', '/session', undefined, { cookie, ...WEB });
    expect(out.headers.get('set-cookie')).toMatch(/^feedlog_session=; .*1970/);
    expect((await anonymous.get('/unread', { cookie })).status).toBe(401);
    expect((await anonymous.get('/session', { cookie })).body.user).toBeNull();
  });

  it('is bound to its host over HTTPS', async () => {
    const https = { 'x-forwarded-proto': 'https' };
    const { setCookie, cookie } = await signedIn(https);
    expect(setCookie).toMatch(/^__Host-feedlog_session=.*; Secure/);
    expect((await anonymous.get('/unread', { cookie, ...https })).status).toBe(200);
    expect((await anonymous.get('/unread', { cookie: cookie.replace('__Host-', ''), ...https })).status).toBe(401);
  });

  it("counts for nothing in a request that another site's page made", async () => {
    const { cookie, credentials } = await signedIn();
    const create = (headers: object) => anonymous.send('POST', '/category', { name: 'News' }, { cookie, ...headers });
    expect((await create({})).status).toBe(401);
    for (const site of ['cross-site', 'same-site']) {
      expect((await create({ ...WEB, 'sec-fetch-site': site })).status).toBe(401);
      expect((await anonymous.get('/user/export', { cookie, 'sec-fetch-site': site })).status).toBe(401);
    }
    expect((await anonymous.send('POST', '/session', credentials)).status).toBe(403);
    expect((await anonymous.send('DELETE', '/session', undefined, { cookie })).status).toBe(403);
    expect((await create({ ...WEB, 'sec-fetch-site': 'same-origin' })).status).toBe(201);
  });

  it("works behind a proxy's Basic login, and gives way to a bearer token", async () => {
    const { cookie, user } = await signedIn();
    const other = await feedlog.user();
    expect((await anonymous.get('/session', { cookie, authorization: 'Basic YTpi' })).body.user.id).toBe(user.id);
    expect((await other.get('/session', { cookie })).body.user.id).toBe(other.id);
  });
});

describe('the operator', () => {
  const listed = async (id: string) => (await feedlog.operator.list('/admin/users')).find((user) => user.id === id);

  it('disables an account, whose tokens and password work again once it is enabled', async () => {
    const { user, cookie, credentials } = await signedIn();
    const key = user.as((await user.ok('POST', '/apikeys', { name: 'Key' })).token);
    const statuses = async () =>
      [
        await user.get('/unread'),
        await key.get('/unread'),
        await anonymous.get('/unread', { cookie }),
        await anonymous.send('POST', '/token', credentials),
      ].map(({ status }) => status);
    expect((await feedlog.command('users', 'disable', user.username)).code).toBe(0);
    expect(await statuses()).toEqual([401, 401, 401, 403]);
    expect(await listed(user.id)).toMatchObject({ disabled: true, lastSeenAt: expect.stringMatching(/^2/) });
    await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: false });
    expect(await statuses()).toEqual([200, 200, 200, 200]);
  });

  it('erases an account, once that is confirmed', async () => {
    const user = await feedlog.user();
    expect((await feedlog.command('users', 'delete', user.username)).stderr).toContain('--yes');
    expect((await user.get('/unread')).status).toBe(200);
    expect((await feedlog.command('users', 'delete', user.username, '--yes')).code).toBe(0);
    expect((await user.get('/unread')).status).toBe(401);
    expect(await listed(user.id)).toBeUndefined();
    expect((await feedlog.operator.send('DELETE', `/admin/users/${user.id}`)).status).toBe(404);
    expect(await feedlog.operator.list('/admin/events?type=AccountClosed')).toMatchObject([{ actor: 'operator' }]);
    await feedlog.user(user.username);
  });
});

describe('the media proxy', () => {
  const FILE = Buffer.alloc(3 * 2 ** 20, 'abcdefg');

  async function setUp() {
    const user = await feedlog.user();
    const origin = await loopback(({ url, headers }, response) => {
      const { searchParams } = new URL(url!, 'http://127.0.0.1');
      const [, first, last] = /(\d+)-(\d+)/.exec(headers.range ?? '')?.map(Number) ?? [];
      const part = FILE.subarray(first, last! + 1);
      const type = { 'content-type': searchParams.get('type')!, 'set-cookie': 'seen=1' };
      if (searchParams.has('to')) response.writeHead(302, { location: searchParams.get('to')! }).end();
      else if (!headers.range) response.writeHead(200, type).end('file');
      else {
        const range = `bytes ${first}-${first! + part.length - 1}/${FILE.length}`;
        response.writeHead(206, { ...type, 'content-range': range }).end(part);
      }
    });
    const sign = async (path: string) => (await user.ok('POST', '/media', { urls: [origin.url + path] })).urls[0];
    return { user, origin, sign };
  }

  it('serves a signed image with nothing of the user, under a policy that runs no script', async () => {
    const { user, origin, sign } = await setUp();
    const { status, text, headers } = await user.get(await sign('/a?type=image/svg%2Bxml'), { referer: feedlog.url });
    expect([status, text, headers.get('content-type')]).toEqual([200, 'file', 'image/svg+xml']);
    expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*sandbox/);
    expect(headers.has('set-cookie')).toBe(false);
    expect(Object.keys(origin.requests[0]!.headers).join()).not.toMatch(/authorization|cookie|referer/);
    const untyped = await user.get(await sign('/a.png?type=binary/octet-stream'));
    expect(untyped.headers.get('content-type')).toBe('image/png');
  });

  it('gives a player a long file in parts', async () => {
    const { user, sign } = await setUp();
    const address = await sign('/a?type=audio/mpeg');
    const start = await user.get(address, { range: 'bytes=0-' });
    expect([start.status, start.headers.get('content-range')]).toEqual([206, `bytes 0-2097151/${FILE.length}`]);
    expect((await user.get(address, { range: 'bytes=8-10' })).text).toBe('bcd');
  });

  it("refuses other types, another user's key, a changed key and a network that is not allowed", async () => {
    const { user, origin, sign } = await setUp();
    expect((await user.get(await sign('/a.png?type=text/html'))).body.detail).toMatch(/not an image/);
    expect((await user.get(await sign(`/a?to=http://[::1]:${origin.port}/`))).body.detail).toMatch(/FETCH_NETWORKS/);
    const requests = origin.requests.length;
    const address = await sign('/a?type=image/png');
    expect((await anonymous.get(address)).status).toBe(401);
    expect((await (await feedlog.user()).get(address)).status).toBe(404);
    const changed = address.replace(/\..*/, `.${Buffer.from(`${origin.url}/b`).toString('base64url')}`);
    expect((await user.get(changed)).status).toBe(404);
    expect(origin.requests).toHaveLength(requests);
    expect(await user.ok('POST', '/media', { urls: ['file:///a.png', 'a.png'] })).toEqual({ urls: [null, null] });
  });
});
