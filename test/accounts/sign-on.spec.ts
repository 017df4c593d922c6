import { type APIRequestContext, request } from 'playwright-core';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { IdentityProvider } from '../support/identity-provider.js';

const provider = await IdentityProvider.create();
const feedlog = Feedlog.forTests({ ...provider.settings, REGISTRATION: 'closed' });
const clients: APIRequestContext[] = [];

beforeAll(() => provider.start(feedlog.url));
afterAll(async () => {
  provider.stop();
  await Promise.all(clients.map((client) => client.dispose()));
});

const invitation = async () => (await feedlog.operator.ok('POST', '/admin/invitations')).code;

/** A client with cookies of its own, whose user the provider knows by this `sub` and name. */
async function visitor(sub: string | null, name = 'unnamed') {
  const client = await request.newContext({ baseURL: feedlog.url, maxRedirects: 0 });
  clients.push(client);
  const call = async (method: string, path: string, data?: object) => {
    const answer = await client.fetch(path, { method, data, headers: { 'feedlog-client': 'web' } });
    return { status: answer.status(), ...JSON.parse((await answer.text()) || '{}') };
  };
  /** Follows the redirects, and gives the session and the error that the reader is told to show. */
  const go = async (address: string) => {
    provider.person = sub === null ? null : { sub, preferred_username: name };
    let url = new URL(address, feedlog.url);
    while (url.pathname !== '/') url = new URL((await client.get(url.href)).headers().location!, url);
    return { ...(await call('GET', '/session')), error: new URLSearchParams(url.hash.split('?')[1]).get('error') };
  };
  return {
    call,
    go,
    signOn: (query = '') => go(`/session/sign-on?${query}`),
    link: async () => go((await call('POST', '/session/sign-on/link')).url),
  };
}

it('makes an account only as sign-up would, and finds it again after the name has changed', async () => {
  const stranger = await (await visitor('1', 'first')).signOn();
  expect(stranger).toMatchObject({ user: null, signOn: true, error: expect.stringMatching(/Sign-up is closed/) });
  const invited = await (await visitor('1', 'first@example.org')).signOn(`invitation=${await invitation()}`);
  expect(invited).toMatchObject({ user: { username: 'first' }, signOnLinked: true, error: null });
  expect((await (await visitor('1', 'renamed')).signOn()).user).toEqual(invited.user);

  await feedlog.operator.ok('PUT', `/admin/users/${invited.user.id}`, { disabled: true });
  expect(await (await visitor('1')).signOn()).toMatchObject({ user: null, error: expect.stringMatching(/disabled/) });
  await feedlog.operator.ok('DELETE', `/admin/users/${invited.user.id}`);
  expect((await (await visitor('1')).signOn()).error).toMatch(/Sign-up is closed/);
});

it('never takes over an account with the same name', async () => {
  const owner = await feedlog.user('taken');
  const query = `invitation=${await invitation()}`;
  const refused = await (await visitor('2', 'Taken')).signOn(query);
  expect(refused).toMatchObject({ user: null, error: expect.stringMatching(/name Taken is taken/) });
  const { user } = await (await visitor('2', 'Taken')).signOn(`${query}&username=another`);
  expect(user.username).toBe('another');
  expect(user.id).not.toBe(owner.id);
});

it('links an identity to one signed-in account, until its password is reset', async () => {
  const [owner, other] = [await feedlog.user(), await feedlog.user()];
  const linkAs = async ({ username }: { username: string }) => {
    const { call, link } = await visitor('3');
    await call('POST', '/session', { username, password: PASSWORD });
    return link();
  };
  expect(await linkAs(owner)).toMatchObject({ signOnLinked: true, error: null });
  expect(await linkAs(other)).toMatchObject({ signOnLinked: false, error: expect.stringMatching(/already linked/) });
  expect((await (await visitor('3')).signOn()).user.id).toBe(owner.id);
  await owner.ok('POST', '/resetpassword', { username: owner.username, password: `new ${PASSWORD}` });
  expect((await (await visitor('3')).signOn()).user).toBeNull();
});

it('keeps the link of an account that it made until that has a password', async () => {
  const { call, signOn } = await visitor('4', 'fourth');
  await signOn(`invitation=${await invitation()}`);
  expect((await call('DELETE', '/session/sign-on/link')).status).toBe(409);
  await call('POST', '/resetpassword', { username: 'fourth', password: PASSWORD });
  expect((await call('GET', '/session')).signOnLinked).toBe(true);
  expect((await call('DELETE', '/session/sign-on/link')).status).toBe(204);
  expect((await (await visitor('4')).signOn()).user).toBeNull();
});

it('signs nobody in when the person declines, or with a code that this browser did not ask for', async () => {
  expect((await (await visitor(null)).signOn()).error).toMatch(/access_denied/);
  const forged = await (await visitor('5')).go('/session/sign-on/callback?code=theirs');
  expect(forged).toMatchObject({ user: null, error: expect.stringMatching(/began at another address/) });
});
