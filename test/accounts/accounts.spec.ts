import { Feedlog, PASSWORD } from '../support/feedlog.js';

const feedlog = Feedlog.forTests({ RATE_LIMIT: 'on' });
const { anonymous } = feedlog;
const logIn = (username: string, password = PASSWORD) => anonymous.send('POST', '/token', { username, password });

it('signs up, logs in and logs out', async () => {
  const signedUp = await anonymous.send('POST', '/user', { username: 'Reader', password: PASSWORD });
  expect(signedUp).toMatchObject({ status: 201, body: { id: expect.any(String), username: 'Reader' } });

  const { body } = await logIn('reader');
  expect(Date.parse(body.expiresAt)).toBeGreaterThan(Date.now());
  const user = anonymous.as(body.token);
  expect((await user.get('/apikeys')).status).toBe(200);
  expect((await user.send('DELETE', '/token')).status).toBe(204);
  expect((await user.get('/apikeys')).status).toBe(401);
});

it('gives a name to one of many who ask at once, whatever its case', async () => {
  const names = ['twin', 'TWIN', 'Twin', 'ｔｗｉｎ'];
  const answers = await Promise.all(
    names.map((username) => anonymous.send('POST', '/user', { username, password: PASSWORD })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  expect((await logIn('twin')).status).toBe(200);
});

it('answers the same for a wrong password and an unknown name', async () => {
  const { username } = await feedlog.user();
  const [wrong, unknown] = [await logIn(username, 'not the password'), await logIn('nobody')];
  expect([wrong.status, unknown.status]).toEqual([401, 401]);
  expect(wrong.body.detail).toBe(unknown.body.detail);
});

it('names the field in a problem document', async () => {
  const answer = await anonymous.send('POST', '/user', { username: { $ne: null }, password: 'short' });
  expect(answer.headers.get('content-type')).toContain('application/problem+json');
  expect(answer.body).toMatchObject({
    status: 400,
    detail: expect.stringMatching(/username: .*password: must be at least 8/),
  });
  expect((await anonymous.send('POST', '/token')).body.detail).toContain('username');
  const broken = await anonymous.send('POST', '/user', '{"password": hunter2}', { 'content-type': 'application/json' });
  expect(broken.body.detail).toMatch(/not valid JSON/);
  expect(broken.text).not.toContain('hunter2');
});

it('takes a form', async () => {
  const form = new URLSearchParams({ username: 'former', password: PASSWORD }).toString();
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect((await anonymous.send('POST', '/user', form, headers)).status).toBe(201);
  expect((await anonymous.send('POST', '/token', form, headers)).status).toBe(200);
});

it('reads a body in the encoding of its byte order mark, and refuses other bytes that are not UTF-8', async () => {
  const post = (body: string | Buffer, type = 'json') =>
    feedlog.operator.send('POST', '/user', body, { 'content-type': `application/${type}` });
  const json = (username: string) => JSON.stringify({ username, password: PASSWORD });
  const form = (username: string) => `username=${username}&password=${encodeURIComponent(PASSWORD)}`;
  const refusal = { status: 400, detail: expect.stringContaining('UTF-8') };
  expect((await post(Buffer.from(json('Zoë'), 'latin1'))).body).toMatchObject(refusal);
  expect((await post(form('Zo%EB'), 'x-www-form-urlencoded')).body).toMatchObject(refusal);
  expect((await post(Buffer.from(`\ufeff${json('Zoë')}`, 'utf16le'))).body.username).toBe('Zoë');
  expect((await post(`\ufeff${form('Chlo%C3%AB')}`, 'x-www-form-urlencoded')).body.username).toBe('Chloë');
});

it('resets a password only for its owner or the operator, and ends the other logins and the API keys', async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const second = anonymous.as((await logIn(user.username)).body.token);
  const key = anonymous.as((await user.ok('POST', '/apikeys', { name: 'phone' })).token);
  const reset = { username: user.username, password: 'a new password' };
  expect((await anonymous.send('POST', '/resetpassword', reset)).status).toBe(401);
  expect((await other.send('POST', '/resetpassword', reset)).status).toBe(404);
  expect((await key.send('POST', '/resetpassword', reset)).status).toBe(403);

  expect((await user.send('POST', '/resetpassword', reset)).status).toBe(204);
  expect([(await user.get('/apikeys')).status, (await second.get('/apikeys')).status]).toEqual([200, 401]);
  expect((await key.get('/apikeys')).status).toBe(401);
  expect(await user.list('/apikeys')).toEqual([]);
  expect([(await logIn(user.username)).status, (await logIn(user.username, reset.password)).status]).toEqual([
    401, 200,
  ]);

  await feedlog.operator.ok('POST', '/resetpassword', { ...reset, password: PASSWORD });
  expect((await user.get('/apikeys')).status).toBe(401);
});

it('shows an API key once, and refuses it when revoked', async () => {
  const user = await feedlog.user();
  const { id, token } = await user.ok('POST', '/apikeys', { name: 'script' });
  expect(await anonymous.as(token).list('/apikeys')).toEqual([
    {
      id,
      name: 'script',
      scope: 'all',
      createdAt: expect.any(String),
      expiresAt: null,
      lastUsedAt: expect.any(String),
    },
  ]);
  expect((await anonymous.get(`/apikeys?access_token=${token}`)).status).toBe(401);
  await user.ok('DELETE', `/apikeys/${id}`);
  expect((await anonymous.as(token).get('/apikeys')).status).toBe(401);
});

it('slows down guessing', async () => {
  const { username } = await feedlog.user();
  for (let guess = 0; guess < 10; guess++) expect((await logIn(username, `guess ${guess}`)).status).toBe(401);
  const refused = await logIn(username);
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
});

it('keeps no password or token in its log or its output, and knows the token after a restart', async () => {
  const user = await feedlog.user();
  const kept = feedlog.output + (await feedlog.logText());
  expect(kept).toContain('$argon2id$');
  for (const secret of [PASSWORD, user.token!, feedlog.operator.token!]) expect(kept).not.toContain(secret);
  await feedlog.restart();
  expect((await user.get('/apikeys')).status).toBe(200);
});
