import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { afterTest } from '../support/databases/logs.js';
import { freePort } from '../support/databases/mongod.js';
import { until } from '../support/until.js';
import { startNginx } from '../support/clients/nginx.js';

const PORT = String(await freePort());
const PUBLIC_URL = `http://127.0.0.1:${PORT}`;
const feedlog = Feedlog.forTests({ REGISTRATION: '', TRUST_PROXY: '127.0.0.1', PORT, PUBLIC_URL });

const page = readFileSync(new URL('../../docs/deployment.md', import.meta.url), 'utf8');
const failregex = new RegExp(/^failregex = (.+)$/m.exec(page)![1]!.replace('<ADDR>', '([\\d.:a-f]+)'));
const banned = (output: string) => output.split('\n').flatMap((line) => failregex.exec(line)?.[1] ?? []);

/** Runs the configuration in the docs, with only its port, its certificate and Feedlog's address changed. */
async function nginx() {
  const folder = feedlog.dataDir;
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const certificate = `req -x509 -newkey rsa:2048 -nodes ${subject} -keyout privkey.pem -out fullchain.pem`;
  execFileSync('openssl', certificate.split(' '), { cwd: folder, stdio: 'ignore' });
  const port = await freePort();
  const site = /```nginx\n(.+?)```/s
    .exec(page)![1]!
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/letsencrypt/live/feeds.example.org', folder)
    .replace('http://127.0.0.1:3000', feedlog.url);
  afterTest(await startNginx(folder, site));

  const ca = readFileSync(join(folder, 'fullchain.pem'));
  const send = async (method: string, path: string, headers: Record<string, string>, body?: string) => {
    const sent = request({ host: '127.0.0.1', localAddress: '127.0.0.2', port, path, method, ca, headers });
    return ((await once(sent.end(body), 'response')) as [IncomingMessage])[0];
  };
  const post = async (path: string, body: unknown, extra = {}) => {
    const answer = await send('POST', path, { 'content-type': 'application/json', ...extra }, JSON.stringify(body));
    return { status: answer.statusCode, type: answer.headers['content-type'], text: await text(answer) };
  };
  return { send, post };
}

it("works behind the docs' nginx: strangers cannot sign up, and their own address is logged", async () => {
  const { post } = await nginx();
  const credentials = (username: string) => ({ username, password: PASSWORD });
  expect((await post('/user', credentials('owner'), { origin: PUBLIC_URL })).status).toBe(201);
  expect((await post('/user', credentials('stranger'))).status).toBe(403);
  const { url } = await feedlog.operator.ok('POST', '/admin/invitations');
  expect((await post(url.replace(PUBLIC_URL, ''), credentials('friend'))).status).toBe(201);
  // Feedlog, not nginx, decides what is too large.
  expect((await post('/opml', 'x'.repeat(2_000_000))).type).toContain('problem+json');

  const from = feedlog.output.length;
  expect((await post('/token', credentials('stranger'), { 'x-forwarded-for': '127.0.0.9' })).status).toBe(401);
  await until(() => banned(feedlog.output.slice(from)).length);
  expect(banned(feedlog.output.slice(from))).toEqual(['127.0.0.2']);
});

it("passes each notice of a change through the docs' nginx at once", async () => {
  const { send } = await nginx();
  const user = await feedlog.user();
  const stream = await send('GET', '/changes/stream', { authorization: `Bearer ${user.token}` });
  let received = '';
  stream.on('data', (chunk) => (received += chunk));
  await user.ok('POST', '/category', { name: 'News' });
  await until(() => received.includes('event: changed'));
  expect(stream.complete).toBe(false);
  stream.destroy();
});

describe('failed logins', () => {
  const direct = Feedlog.forTests({ TRUST_PROXY: '127.0.0.1' });

  it("each leave one line that the docs' fail2ban filter matches, with nothing that the caller typed", async () => {
    const user = await direct.user();
    const { anonymous } = direct;
    const [password, forged] = ['hunter2 hunter2', '","address":"127.0.0.66","msg":"Login failed"}'];
    const from = (host: number | string) => ({ 'x-forwarded-for': `127.0.0.${host}` });
    await anonymous.send('POST', '/token', { username: user.username, password }, from(11));
    await anonymous.send('POST', '/token', { username: `${forged}\n${password}`, password }, from(12));
    await anonymous.send('POST', '/accounts/ClientLogin', { Email: user.username, Passwd: password }, from(13));
    await user.send('DELETE', '/user', { password }, from(14));
    await anonymous.as('hunter2').get('/admin/users', from(15));
    // None of these may ban anyone: a right password, a user's outdated token, no token, and a made-up address.
    await anonymous.ok('POST', '/token', { username: user.username, password: PASSWORD }, from(21));
    await anonymous.as(`${user.token}0`).get('/unread', from(22));
    await anonymous.get('/admin/users', from(23));
    await anonymous.as('hunter2').get('/unread', from('66 hunter2'));
    await anonymous.as('hunter2').get('/unread', from(16));

    await until(() => banned(direct.output).includes('127.0.0.16'));
    expect(banned(direct.output)).toEqual([11, 12, 13, 14, 15, 16].map((host) => `127.0.0.${host}`));
    expect(direct.output).not.toMatch(/hunter2|127\.0\.0\.66/);
  });
});
